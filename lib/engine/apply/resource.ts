import { skipped } from "@/lib/engine/execution";
import { storedValue } from "@/lib/engine/inspect";
import { openRecord } from "@/lib/engine/objects";
import { withRecorded } from "@/lib/engine/plan/as-recorded";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { readUnlessChecking } from "@/lib/engine/plan/data";
import { departure, diff, type Diff, forProvider } from "@/lib/engine/plan/diff";
import { newRecord } from "@/lib/engine/plan/prior";
import { type FlaggedObject, recordedId, shownId } from "@/lib/engine/records";
import { dependenciesOf } from "@/lib/engine/walk/dependencies";
import { checkPostconditions, checkPreconditions, evaluateConfig, siteOf, withSelf } from "@/lib/engine/walk/instance";
import { withLegacyAttributes } from "@/lib/engine/walk/legacy";
import type { Instance } from "@/lib/engine/walk/purpose";
import { bind } from "@/lib/engine/walk/scope";
import { fail } from "@/lib/hcl/diagnostic";
import type { StateRecord } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { decodeValue } from "@/lib/values/encoding";
import { withoutFlags } from "@/lib/values/flags";
import { object, type Value } from "@/lib/values/value";
import { type Applying, putCreated } from "./applying";
import { applyChange } from "./change";
import { holdOld, setAside } from "./delete";
import { runProvisioners } from "./provisioners";

export function failDeparture(key: string, what: string, span?: Instance["node"]["span"]): never {
  const detail = `${key}: ${what}. Something that it reads has changed since the plan was made, so it was not applied. Plan again.`;
  fail(span, "Provider produced inconsistent final plan", detail);
}

/** Plans the instance again, now that its inputs are known, and holds the result to what was approved. */
async function replan(
  { execution }: Applying,
  instance: Instance,
  approved: ResourceChange,
  prior?: FlaggedObject,
): Promise<Diff> {
  const { key, node } = instance;
  const recorded = approved.recorded ? decodeValue(approved.recorded) : undefined;
  const config = withRecorded(await evaluateConfig(execution, instance), recorded);
  const result = await diff(execution, instance, config, prior, approved.follows);
  if (result.action === "replace")
    failDeparture(key, "an update was approved, and it would now be replaced", node.span);
  const path = departure(approved.after, result.planned.value);
  // The later steps of the path may be the keys of a secret.
  if (path) failDeparture(key, `"${path[0]}" is no longer as it was approved`, node.span);
  return result;
}

async function write(
  applying: Applying,
  instance: Instance,
  { planned, config }: Diff,
  prior?: FlaggedObject,
): Promise<Value> {
  const { execution, ledger, runId, notes } = applying;
  const { key, node, address, connection } = instance;
  const step = { key, action: prior ? "update" : "create" } as const;
  const provisioners = prior ? [] : node.resource.provisioners.filter(({ when }) => when === "create");
  const recordOf = (held: FlaggedObject, tainted = false): StateRecord => ({
    ...newRecord(instance, held),
    tainted,
    createBeforeDestroy: applying.createdFirst.has(node),
    dependencies: dependenciesOf(node),
    writtenBy: runId,
  });
  let made = planned;
  const old = applying.retirements.get(key) === "swap" ? ledger.records.get(key) : undefined;

  /** By the time that the provider asks for this, the new object is on record and has deposed the old. */
  async function setOldAside(releaseSlot: () => void): Promise<void> {
    const held = await holdOld(applying, applying.deposed.get(key)!);
    const work = (): Promise<void> => setAside(applying, key, held, releaseSlot);
    await execution.announce({ key, action: "set-aside" }, shownId(held.object.value), work, () => undefined);
  }

  async function run(releaseSlot: () => void): Promise<void> {
    notes.keepConnection("new", connection);
    notes.set(`touched ${key}`, true);
    // When only the sensitivity changes, the provider has nothing to do.
    if (prior && sameValue(prior.value, planned.value)) return ledger.put(recordOf(planned));
    await applyChange(applying, {
      releaseSlot,
      connection,
      predecessor: old && { id: recordedId(old)!, setAside: () => setOldAside(releaseSlot) },
      isWatched: notes.get("release") !== undefined,
      site: { ...siteOf(instance, config, planned.value, prior?.value ?? config), key, step },
      change: {
        type: address.type,
        prior: prior && forProvider(prior),
        planned: forProvider(planned),
        config: withoutFlags(config),
      },
      record: () => (prior ? ledger.records.get(key)! : recordOf(planned, provisioners.length > 0)),
      finish(result, isNew) {
        if (!result)
          fail(
            node.span,
            "Provider produced inconsistent result after apply",
            `The provider returned no object for ${key}.`,
          );
        made = {
          ...result,
          value: execution.restoreFlags(connection, instance.schema, result.value, planned.value, config),
        };
        // Until its provisioners have run, the object is not finished.
        const record = recordOf(made, provisioners.length > 0);
        if (isNew) putCreated(applying, record);
        else ledger.put(record);
      },
    });
    if (provisioners.length === 0) return;
    await ledger.commit();
    const self = withLegacyAttributes(execution, instance, made.value);
    await runProvisioners(execution, provisioners, provisionerScope(instance, self), step);
    ledger.put(recordOf(made));
  }
  await execution.perform(step, prior && shownId(prior.value), run, () => shownId(made.value));
  return made.value;
}

/** A provisioner of a single resource may also reach it by its own name. */
function provisionerScope({ scope, node: { resource } }: Instance, self: Value): Instance["scope"] {
  const siblings = scope.variables.get(resource.type);
  const named =
    siblings?.kind === "object" && !resource.repetition && object([...siblings.entries, [resource.name, self]]);
  return withSelf(named ? bind(scope, [resource.type, named]) : scope, self);
}

async function applyManaged(applying: Applying, instance: Instance, change: ResourceChange): Promise<Value> {
  const { execution, ledger } = applying;
  const record = ledger.records.get(instance.key);
  const isKept = applying.retirements.get(instance.key) === "swap" || applying.retired.has(instance.key);
  if (change.action === "delete-create" && record && !isKept) throw skipped();
  const prior = change.action === "update" ? await openRecord(execution, instance.connection, record!) : undefined;
  const result = await replan(applying, instance, change, prior);
  if (result.action === "no-op") {
    ledger.put({ ...record!, dependencies: dependenciesOf(instance.node) });
    return result.planned.value;
  }
  await applying.beforeStep?.({ ...change, after: result.planned.value });
  return write(applying, instance, result, prior);
}

async function applyRead({ execution, walk, ledger }: Applying, instance: Instance): Promise<Value> {
  const value = await readUnlessChecking(walk, instance, await evaluateConfig(execution, instance));
  ledger.put(newRecord(instance, { value }));
  return value;
}

/** `isSelected` tells whether the plan was meant to cover this instance. */
export async function applyInstance(applying: Applying, instance: Instance, isSelected: boolean): Promise<Value> {
  const { execution, walk, ledger, changes } = applying;
  const { key, node } = instance;
  const change = changes.get(key);
  if (!isSelected) return storedValue(execution, ledger.records, instance);
  if (change ? change.action === "delete" : !ledger.records.has(key))
    failDeparture(key, "the approved plan does not have it", node.span);

  checkPreconditions(walk, instance);
  let value: Value;
  if (!change) value = await storedValue(execution, ledger.records, instance);
  else if (change.action === "no-op") value = change.after;
  else if (change.action === "read") value = await applyRead(applying, instance);
  else {
    value = await applyManaged(applying, instance, change);
    applying.afterStep?.({ ...change, after: value });
  }
  checkPostconditions(walk, instance, value);
  applying.done.add(key);
  return value;
}
