import { blockAddress } from "@/lib/config/addresses/address";
import { providerNode } from "@/lib/config/graph/nodes";
import type { Applying } from "@/lib/engine/apply/applying";
import { destroyProvisionersOf } from "@/lib/engine/apply/delete";
import { deletes } from "@/lib/engine/links/offers";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Provider, Retirement } from "@/lib/engine/provider";
import type { Plan } from "@/lib/engine/types";
import { dependenciesOf } from "@/lib/engine/walk/dependencies";
import type { Walk } from "@/lib/engine/walk/walk";
import { recordKey } from "@/lib/state/state";
import { isKnown } from "@/lib/values/compare";
import type { Condition } from "./condition";
import type { Reversal } from "./notes";
import { hold } from "./objects";
import { retirementsOf, writes } from "./retirement";
import { lookAt, type WatchOptions } from "./watch";

/** The changes that do something, if only to state. */
export const activeChanges = ({ changes }: Plan): ResourceChange[] =>
  changes.filter(
    ({ action, previousAddress, importId }) => action !== "no-op" || previousAddress || importId !== undefined,
  );

/** How the plan's objects are to go. `before` is a walk of the state that it starts from. */
export async function planRetirements(plan: Plan, before: Walk): Promise<Map<string, Retirement>> {
  const changes = plan.changes.filter((change) => deletes(change) || writes(change));
  const doomed = new Set(changes.filter(deletes).map(({ address }) => blockAddress(address)));
  if (doomed.size === 0) return new Map();
  const providers = new Map<string, Provider>();
  for (const address of new Set(changes.map(({ provider }) => provider)))
    providers.set(address, (await before.connection(address)).provider);
  return retirementsOf({
    plan,
    providerOf: ({ provider }) => providers.get(provider)!,
    hasDestroyProvisioner: ({ address }) => destroyProvisionersOf(before, address).provisioners.length > 0,
    losesProvider({ provider }) {
      const node = providerNode(before.graph, provider);
      return node !== undefined && dependenciesOf(node).some((block) => doomed.has(block));
    },
  });
}

export function standing({ status, isShaky }: Condition): Reversal["was"] {
  if (status === "ended" || status === "missing") return "stopped";
  return status === "unhealthy" || status === "restarting" || isShaky ? "failing" : "well";
}

/** If a watched apply changes something that runs, notes what it would take to undo it. */
export async function noteRelease(applying: Applying, plan: Plan, options: WatchOptions): Promise<void> {
  const { execution, notes, runId, before } = applying;
  if (!plan.changes.some(writes)) return;
  const reversals: Reversal[] = [];
  await execution.each(activeChanges(plan), async (change) => {
    const [key, { address, action, importId }] = [recordKey(change), change];
    const connection = await before.connection(change.provider);
    const { release } = connection.provider;
    const record = plan.priorState.records.get(key);
    const edits = { key, movedFrom: change.previousAddress, isImported: importId !== undefined };
    if (address.mode === "managed" && (!release || release.isFinal(address.type)))
      return void reversals.push({ ...edits, isFinal: true, before: action === "forget" ? record : undefined });
    const isChanged = record && (deletes(change) || writes(change)) && isKnown(connection.config);
    const condition = isChanged ? await lookAt(execution, await hold(execution, connection, record)) : undefined;
    reversals.push({
      ...edits,
      before: record,
      isUpdate: action === "update",
      was: condition && standing(condition),
      imageId: condition?.imageId,
    });
  });
  if (!reversals.some(({ was }) => was === "well" || was === "failing")) return;
  const { milliseconds, leavesFailure } = options;
  notes.set("release", {
    runId,
    milliseconds,
    leavesFailure,
    reversals: reversals.sort((a, b) => a.key.localeCompare(b.key)),
  });
}

export async function keepOldConnections({ notes, before }: Applying, plan: Plan): Promise<void> {
  for (const address of new Set(activeChanges(plan).map(({ provider }) => provider)))
    notes.keepConnection("old", await before.connection(address));
}
