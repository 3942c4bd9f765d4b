import { blockAddress } from "@/lib/config/address";
import type { Scope } from "@/lib/language/evaluate";
import { type StateRecord, recordKey } from "@/lib/state/state";
import { type Applying, applyChange } from "./applying";
import { repeatOf } from "./expansion";
import { forProvider } from "./diff";
import { withSelf } from "./instance";
import { openRecord } from "./objects";
import { declaringNode } from "./plan-deletes";
import { runProvisioners } from "./provisioners";
import { shownId } from "./records";
import { removalOf, removalsOf } from "./removals";
import { bind } from "./scope";
import { skipped } from "./session";
import type { Walk } from "./walk";

/** `before` has the providers as they were configured before the apply, which is where the old objects are. */
async function deleteObject(applying: Applying, before: Walk, record: StateRecord): Promise<void> {
  const { session, ledger } = applying;
  const { address, tainted, deposed } = record;
  const key = recordKey(record);
  const step = { key, action: "delete" } as const;
  const connection = await before.connection(record.provider);
  const prior = await openRecord(session, connection, record);
  const node = declaringNode(before.graph, address);
  const owner = node
    ? { ...node.resource, module: node.module }
    : removalOf(removalsOf(session.environment.configuration), blockAddress(address));
  // Terraform runs none for these, and so none in a create-before-destroy replacement.
  const provisioners = tainted || deposed ? [] : (owner?.provisioners.filter(({ when }) => when === "destroy") ?? []);

  async function run(releaseSlot: () => void): Promise<void> {
    if (owner && provisioners.length > 0) {
      const scope: Scope = withSelf(bind(before.baseScope(owner.module), repeatOf(address.key).binding), prior.value);
      await ledger.commit();
      await runProvisioners(session, provisioners, scope, step);
    }
    await applyChange(applying, {
      releaseSlot,
      connection,
      site: { key, values: [prior.value], step },
      change: { type: address.type, prior: forProvider(prior) },
      record: () => record,
      finish: () => ledger.remove(key),
    });
  }
  await session.perform(step, shownId(prior.value), run, () => undefined);
}

/** The delete that the plan has at a key. */
export async function applyDelete(applying: Applying, before: Walk, key: string): Promise<void> {
  const { ledger, changes, done, deposed } = applying;
  const { action } = changes.get(key)!;
  if (action === "forget") return ledger.remove(key);
  if (action === "create-delete" && !done.has(key)) throw skipped();
  const record = (action === "create-delete" ? deposed : ledger.records).get(key);
  // A tainted object that had its successor's name has made way already.
  if (record) await deleteObject(applying, before, record);
}
