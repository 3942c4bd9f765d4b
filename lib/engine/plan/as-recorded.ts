// For a plan that keeps to what state has, though its files ask for more: they were applied only in part.
import type { Environment } from "@/lib/engine/environment";
import { Execution } from "@/lib/engine/execution";
import { storedValue } from "@/lib/engine/inspect";
import { openRecord } from "@/lib/engine/objects";
import type { PlanScope } from "@/lib/engine/types";
import { evaluateConfig } from "@/lib/engine/walk/instance";
import { outputChanges } from "@/lib/engine/walk/outputs";
import type { Instance, Purpose } from "@/lib/engine/walk/purpose";
import { Walk } from "@/lib/engine/walk/walk";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import type { State, StateRecord } from "@/lib/state/state";
import { isKnown, sameValue } from "@/lib/values/compare";
import { mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { nullOf, object, type Value } from "@/lib/values/value";
import { diff } from "./diff";
import { ignoringChanges } from "./proposal";

const MOST_NAMED = 10;

/** `recorded` has, for each instance, the arguments that the files would change, with the values that state has. */
export type Survey = Readonly<{
  scope: PlanScope;
  recorded: ReadonlyMap<string, Value>;
  warnings: readonly Diagnostic[];
}>;

export const withRecorded = (config: Value, recorded: Value | undefined): Value =>
  recorded ? mapChildren(config, (value, name) => valueAt(recorded, [name]) ?? value) : config;

/** The other arguments stay as written, so that they follow an object that is made again and gets a new id. */
async function unappliedArguments(execution: Execution, instance: Instance, record: StateRecord): Promise<Value> {
  await instance.connection.start?.();
  const stored = await openRecord(execution, instance.connection, record);
  const written = await evaluateConfig(execution, instance);
  const { planned, replacePaths } = await diff(execution, instance, written, stored);
  const asStored = ignoringChanges(instance.schema, "all", stored.value, written);
  function isUnapplied([name, value]: [string, Value]): boolean {
    const [asked, before, after] = [written, stored.value, planned.value].map(
      (all) => valueAt(all, [name]) ?? nullOf(),
    );
    if (sameValue(asked, value) || sameValue(before, after)) return false;
    // What the provider would merely work out again is no change of the files'.
    return asked.kind !== "null" || isKnown(after) || replacePaths.some(([first]) => first === name);
  }
  return object(asStored.kind === "object" ? [...asStored.entries].filter(isUnapplied) : []);
}

function leftAlone(keys: readonly string[]): Diagnostic[] {
  if (keys.length === 0) return [];
  const named = keys.slice(0, MOST_NAMED).join(", ") + (keys.length > MOST_NAMED ? " and more" : "");
  const detail = `It does not look at ${named}. Each is tainted, or is not in this run's files as state has it.`;
  return [warning(undefined, "This plan leaves some objects as they are", detail)];
}

/** Compares the files with state, and refreshes nothing. A tainted object is in scope only if it is among `replaces`. */
export async function surveyState(
  environment: Environment,
  { records, outputs }: State,
  purpose: Pick<Purpose, "variables" | "planTime">,
  replaces: readonly string[],
): Promise<Survey> {
  // What fails here stays out of scope, so its errors are of no consequence.
  const execution = new Execution({ ...environment, onEvent: undefined });
  const recorded = new Map<string, Value>();
  const walk = new Walk(execution, {
    ...purpose,
    phase: "plan",
    failedCondition: "none",
    allowsUnknownInstances: true,
    opensEphemerals: true,
    async visitInstance(instance) {
      const { key, address, connection } = instance;
      const record = address.mode === "managed" ? records.get(key) : undefined;
      if (record?.provider === connection.address && (!record.tainted || replaces.includes(key)))
        await execution.attempt(async () =>
          recorded.set(key, record.tainted ? object([]) : await unappliedArguments(execution, instance, record)),
        );
      return storedValue(execution, records, instance);
    },
  });
  await walk.run();
  const applied = outputChanges(walk, outputs, []).filter(({ action }) => action === "no-op");
  const others = [...records].filter(
    ([key, { address, deposed }]) => address.mode === "managed" && !deposed && !recorded.has(key),
  );
  return {
    scope: { instances: [...recorded.keys()], outputs: applied.map(({ name }) => name) },
    recorded,
    warnings: leftAlone(others.map(([key]) => key)),
  };
}
