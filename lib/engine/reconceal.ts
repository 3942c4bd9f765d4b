// A record from a state file, or from release 0.1.0, does not say what is concealed in it. Its configuration does.
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { concealEchoes } from "@/lib/secrets/spread";
import { SHORTEST_STRAY } from "@/lib/secrets/scrubber";
import { concealedTexts, sensitiveTexts } from "@/lib/secrets/texts";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { concealedPaths, markConcealed } from "@/lib/values/flags";
import { mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { type Path, unknown, type Value } from "@/lib/values/value";
import type { Environment } from "./environment";
import { Execution } from "./execution";
import { atPresent, openStored, type Snapshot, type StoredObject } from "./inspect";
import { revise } from "./records";
import { inheritConcealed, withAdoptionFlags, withSchemaFlags } from "./schema/flags";
import { blockType } from "./schema/schema";
import { decodeBody } from "./walk/decode";
import { outputValue } from "./walk/outputs";
import type { Instance } from "./walk/purpose";
import { Walk } from "./walk/walk";

export const lacksConcealment = ({ records }: State): boolean =>
  [...records.values()].some(({ concealedPaths }) => !concealedPaths);

export type Reconcealed = Readonly<{
  state: State;
  /** All that was evaluated on the way. */
  values: readonly Value[];
  diagnostics: readonly Diagnostic[];
}>;

/**
 * Evaluates the configuration over the state, and conceals in each record what its arguments conceal. Where they do not
 * account for an attribute, it is concealed if it holds a secret's text, or was `masked` before, by record key or
 * `output.NAME`. A record that cannot be opened stays as it is.
 */
export async function reconceal(
  environment: Environment,
  { state, variables }: Snapshot,
  masked: ReadonlyMap<string, readonly Path[]> = new Map(),
): Promise<Reconcealed> {
  const execution = new Execution(environment);
  const objects = new Map<string, StoredObject>();
  for (const [key, record] of state.records)
    await execution.attempt(async () => objects.set(key, await openStored(environment.providers, record)));
  const secrets = [
    ...(environment.secrets ?? []),
    ...[...variables.values()].flatMap(concealedTexts),
    ...[...objects.values()].flatMap(({ value }) => sensitiveTexts(value)),
  ].filter(({ length }) => length >= SHORTEST_STRAY);
  const concealByText = concealEchoes(secrets);
  const guess = (key: string, value: Value): Value => concealByText(markConcealed(value, masked.get(key) ?? []));

  function restore(record: StateRecord, { value, schema, isPlugin }: StoredObject, config?: Value): Value {
    const guessed = guess(recordKey(record), value);
    const chosen = mapChildren(value, (stored, name) => {
      const written = config && valueAt(config, [name]);
      // A built-in schema says what each computed attribute is made from.
      const isExplained = written && (written.kind === "null" ? !isPlugin : sameValue(written, stored));
      return isExplained ? stored : valueAt(guessed, [name])!;
    });
    const flagged = config ? inheritConcealed(chosen, config) : chosen;
    return withSchemaFlags(schema, record.writtenBy ? flagged : withAdoptionFlags(schema, flagged));
  }

  const values: Value[] = [];
  const restored = new Map<string, Value>();
  async function visitInstance({ key, node, schema, scope }: Instance): Promise<Value> {
    const config = execution.report.attempt(() => decodeBody(node.resource.body, schema, scope));
    if (config) values.push(config);
    if (objects.has(key)) restored.set(key, restore(state.records.get(key)!, objects.get(key)!, config));
    return restored.get(key) ?? inheritConcealed(unknown(blockType(schema)), config ?? unknown());
  }
  const purpose = { phase: "plan", failedCondition: "none", allowsUnknownInstances: true, visitInstance } as const;
  let walk: Walk | undefined;
  await execution.attempt(() =>
    (walk = new Walk(execution, { ...purpose, ...atPresent(environment, variables) })).run(),
  );
  for (const module of environment.configuration.modules)
    for (const instance of walk?.instancesOf(module) ?? [])
      for (const value of instance.values.values()) values.push(value);

  const records = new Map(state.records);
  for (const [key, object] of objects) {
    const value = restored.get(key) ?? restore(records.get(key)!, object);
    values.push(value);
    records.set(key, revise(records.get(key)!, { concealedPaths: concealedPaths(value) }));
  }
  const outputs = Array.from(state.outputs, ([name, stored]) => {
    const written = walk && outputValue(walk, name);
    const value = written && sameValue(written, stored) ? stored : guess(`output.${name}`, stored);
    return [name, written ? inheritConcealed(value, written) : value] as const;
  });
  return {
    state: { ...state, records, outputs: new Map(outputs) },
    values: [...values, ...outputs.map(([, value]) => value)],
    diagnostics: execution.report.diagnostics,
  };
}
