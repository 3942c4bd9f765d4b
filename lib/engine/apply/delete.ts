import { blockAddress, type InstanceAddress } from "@/lib/config/addresses/address";
import type { ModuleTree, Provisioner } from "@/lib/config/module";
import { skipped } from "@/lib/engine/execution";
import { declaringNode } from "@/lib/engine/plan/deletes";
import { forProvider } from "@/lib/engine/plan/diff";
import { removalOf, removalsOf } from "@/lib/engine/plan/removals";
import { recordedId, shownId } from "@/lib/engine/records";
import { type Held, hold } from "@/lib/engine/release/objects";
import type { Step } from "@/lib/engine/types";
import { repeatOf } from "@/lib/engine/walk/expansion";
import { withSelf } from "@/lib/engine/walk/instance";
import { answeringLegacy, legacyAttributes } from "@/lib/engine/walk/legacy";
import { bind } from "@/lib/engine/walk/scope";
import type { Walk } from "@/lib/engine/walk/walk";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { isJsonObject } from "@/lib/values/json";
import type { Applying, Changing } from "./applying";
import { applyChange } from "./change";
import { runProvisioners } from "./provisioners";

/** The provisioners that a block, or its `removed` block, runs before a delete. */
export function destroyProvisionersOf(
  { execution, graph }: Walk,
  address: InstanceAddress,
): Readonly<{ module?: ModuleTree; provisioners: readonly Provisioner[] }> {
  const node = declaringNode(graph, address);
  const owner = node
    ? { ...node.resource, module: node.module }
    : removalOf(removalsOf(execution.environment.configuration), blockAddress(address));
  return { module: owner?.module, provisioners: owner?.provisioners.filter(({ when }) => when === "destroy") ?? [] };
}

async function provision({ execution, ledger, before }: Applying, held: Held, step: Step): Promise<void> {
  const { record, connection, object } = held;
  const { address } = record;
  const { module, provisioners } = destroyProvisionersOf(before, address);
  // Terraform runs none for these, and so none in a create-before-destroy replacement.
  if (!module || provisioners.length === 0 || record.tainted || record.deposed) return;
  const self = answeringLegacy(object.value, legacyAttributes({ connection, address }));
  await ledger.commit();
  await runProvisioners(
    execution,
    provisioners,
    withSelf(bind(before.baseScope(module), repeatOf(address.key).binding), self),
    step,
  );
}

/** A create may have found the very object that an old record stands for, as that of a volume or an image does. */
function livesOn({ ledger }: Changing, { record, connection: { provider } }: Held): boolean {
  if (!provider.settle) return false;
  const name = provider.release?.identifiedBy(record.address.type) ?? "id";
  const identity = ({ attributes }: StateRecord): unknown => isJsonObject(attributes) && attributes[name];
  return [...ledger.records.values()].some(
    (other) =>
      !other.deposed &&
      other.address.type === record.address.type &&
      other.provider === record.provider &&
      identity(other) === identity(record) &&
      recordKey(other) !== recordKey(record),
  );
}

async function deleteNow(changing: Changing, held: Held, step: Step, releaseSlot: () => void): Promise<void> {
  const { record, connection, object } = held;
  await applyChange(changing, {
    releaseSlot,
    connection,
    site: { key: recordKey(record), values: [object.value], step },
    change: { type: record.address.type, prior: forProvider(object) },
    record: () => record,
    finish: () => changing.ledger.remove(recordKey(record)),
  });
}

/** A delete that comes after the creates, as a step of its own. */
export function deleteRecord(changing: Changing, held: Held, step: Step): Promise<void> {
  const run = async (releaseSlot: () => void): Promise<void> =>
    livesOn(changing, held)
      ? changing.ledger.remove(recordKey(held.record))
      : deleteNow(changing, held, step, releaseSlot);
  return changing.execution.perform(step, shownId(held.object.value), run, () => undefined);
}

/** Takes the object that the plan has at `key` out of service. It stays on record, deposed, until Finish. */
export async function setAside(applying: Applying, key: string, held: Held, releaseSlot: () => void): Promise<void> {
  const { ledger, notes, deposed, retired } = applying;
  const { record, connection, object } = held;
  const [{ type }, stored] = [record.address, forProvider(object)];
  notes.noteDown(key);
  await applyChange(applying, {
    releaseSlot,
    connection,
    site: { key: recordKey(record), values: [object.value], step: { key, action: "set-aside" } },
    change: { type, prior: stored, planned: stored },
    record: () => record,
    instead: (context) => connection.provider.release!.setAside(type, stored, context),
    finish(result) {
      const aside = { ...record, private: result!.private };
      if (aside.deposed) ledger.put(aside);
      deposed.set(key, aside.deposed ? aside : ledger.depose(aside));
    },
  });
  // A refusal leaves the object out of those that Finish deletes.
  await applying.afterSetAside?.(applying.changes.get(key)!);
  retired.add(key);
}

export const holdOld = async ({ execution, before }: Applying, record: StateRecord): Promise<Held> =>
  hold(execution, await before.connection(record.provider), record);

/** A user that a delete cuts off is down from then on, and is worth an undo though its own turn never comes. */
async function noteEvictions({ execution, notes }: Applying, { record, connection, object }: Held): Promise<void> {
  const [release, { links }] = [notes.get("release"), connection.provider];
  if (!release || !links?.evicts) return;
  const ids = await execution.call({ key: recordKey(record), values: [object.value] }, () =>
    links.evicts!(record.address.type, forProvider(object).value),
  );
  for (const { key, before, was } of ids.length > 0 ? release.reversals : [])
    if (was && ids.includes(recordedId(before!)!)) notes.noteDown(key);
}

/** The delete that the plan has at a key, or as much of it as cannot wait. */
export async function applyDelete(applying: Applying, key: string): Promise<void> {
  const { execution, ledger, changes, done, deposed, retirements, retired, notes } = applying;
  const [{ action }, retirement] = [changes.get(key)!, retirements.get(key)];
  if (action === "forget") return ledger.remove(key);
  if (action === "create-delete" && !done.has(key)) throw skipped();
  const record = (action === "create-delete" ? deposed : ledger.records).get(key);
  if (retirement === "swap") return;
  // A tainted or deposed object that had its successor's name has made way already.
  if (!record || retirement === "last") return void retired.add(key);

  const held = await holdOld(applying, record);
  const step: Step =
    retirement === "aside" ? { key, action: "set-aside" } : { key: recordKey(record), action: "delete" };
  async function run(releaseSlot: () => void): Promise<void> {
    await provision(applying, held, step);
    if (retirement === "aside") return setAside(applying, key, held, releaseSlot);
    notes.noteDown(key);
    await noteEvictions(applying, held);
    if (record!.deposed && livesOn(applying, held)) ledger.remove(step.key);
    else await deleteNow(applying, held, step, releaseSlot);
  }
  await execution.perform(step, shownId(held.object.value), run, () => undefined);
}
