import type { OutputChange } from "@/lib/engine/plan/changes";
import { isKnown, sameValue } from "@/lib/values/compare";
import { containsSensitive, onlyConcealed, withDeclaredFlags } from "@/lib/values/flags";
import { compareStrings } from "@/lib/values/text";
import { nullOf, type Value } from "@/lib/values/value";
import type { Walk } from "./walk";

/** A root output as state holds it: sensitive as a whole or not at all. Undefined if the walk did not reach it. */
export function outputValue({ root }: Walk, name: string): Value | undefined {
  const value = root.values.get(`output.${name}`);
  return value && withDeclaredFlags(onlyConcealed(value), { sensitive: containsSensitive(value) });
}

function outputChange(name: string, before: Value | undefined, after: Value | undefined): OutputChange {
  const change = { name, before: before ?? nullOf(), after: after ?? nullOf() };
  if (!after) return { ...change, action: "delete" };
  if (!before) return { ...change, action: after.kind === "null" ? "no-op" : "create" };
  const isSame = isKnown(after) && sameValue(before, after) && !before.sensitive === !after.sensitive;
  return { ...change, action: isSame ? "no-op" : "update" };
}

/** `dropped` are the stored outputs that go. */
export function outputChanges(
  walk: Walk | undefined,
  stored: ReadonlyMap<string, Value>,
  dropped: readonly string[],
): OutputChange[] {
  const evaluated = [...(walk?.root.module.outputs.keys() ?? [])].flatMap((name) => {
    const value = outputValue(walk!, name);
    return value ? [outputChange(name, stored.get(name), value)] : [];
  });
  const deleted = dropped.map((name) => outputChange(name, stored.get(name), undefined));
  return [...evaluated, ...deleted].sort((a, b) => compareStrings(a.name, b.name));
}

/** A null output is not stored, and one that is not known keeps its old value. */
export function withOutputs(
  stored: ReadonlyMap<string, Value>,
  updates: readonly (readonly [string, Value])[],
): Map<string, Value> {
  const outputs = new Map(stored);
  for (const [name, value] of updates) {
    if (value.kind === "null") outputs.delete(name);
    else if (isKnown(value)) outputs.set(name, value);
  }
  return outputs;
}
