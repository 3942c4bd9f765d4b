import { blockAddress } from "@/lib/config/addresses/address";
import { skipped } from "@/lib/engine/execution";
import { openRecord } from "@/lib/engine/objects";
import { declaringNode } from "@/lib/engine/plan/deletes";
import { forProvider } from "@/lib/engine/plan/diff";
import { removalOf, removalsOf } from "@/lib/engine/plan/removals";
import { shownId } from "@/lib/engine/records";
import { repeatOf } from "@/lib/engine/walk/expansion";
import { withSelf } from "@/lib/engine/walk/instance";
import { answeringLegacy, legacyAttributes } from "@/lib/engine/walk/legacy";
import { bind } from "@/lib/engine/walk/scope";
import type { Walk } from "@/lib/engine/walk/walk";
import type { Scope } from "@/lib/language/evaluate";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Applying } from "./applying";
import { applyChange } from "./change";
import { runProvisioners } from "./provisioners";

/** `before` has the providers as they were configured before the apply, which is where the old objects are. */
async function deleteObject(applying: Applying, before: Walk, record: StateRecord): Promise<void> {
  const { execution, ledger } = applying;
  const { address, tainted, deposed } = record;
  const key = recordKey(record);
  const step = { key, action: "delete" } as const;
  const connection = await before.connection(record.provider);
  const prior = await openRecord(execution, connection, record);
  const node = declaringNode(before.graph, address);
  const owner = node
    ? { ...node.resource, module: node.module }
    : removalOf(removalsOf(execution.environment.configuration), blockAddress(address));
  // Terraform runs none for these, and so none in a create-before-destroy replacement.
  const provisioners = tainted || deposed ? [] : (owner?.provisioners.filter(({ when }) => when === "destroy") ?? []);

  async function run(releaseSlot: () => void): Promise<void> {
    if (owner && provisioners.length > 0) {
      const self = answeringLegacy(prior.value, legacyAttributes({ connection, address }));
      const scope: Scope = withSelf(bind(before.baseScope(owner.module), repeatOf(address.key).binding), self);
      await ledger.commit();
      await runProvisioners(execution, provisioners, scope, step);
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
  await execution.perform(step, shownId(prior.value), run, () => undefined);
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
