import { append } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { sameValue } from "@/lib/values/compare";
import { children } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { nullOf, type Value } from "@/lib/values/value";
import { type Leaf, leavesOf, textAt } from "./detector";

const isZero = (text: string | undefined): boolean => text === "" || text === "0" || text === "false";
const isBlank = (value: Value): boolean => ("value" in value ? isZero(textAt(value)) : children(value).length === 0);

/** Whether a planned value could describe what is there. What is unknown or unset is left to the provider. */
export function fits(planned: Value, actual: Value): boolean {
  if (planned.kind === "unknown" || planned.kind === "null" || sameValue(planned, actual)) return true;
  if (actual.kind === "null") return isBlank(planned);
  if ("entries" in planned && "entries" in actual)
    return (
      planned.entries.size === actual.entries.size &&
      [...planned.entries].every(([name, part]) => actual.entries.has(name) && fits(part, actual.entries.get(name)!))
    );
  if (!("items" in planned && "items" in actual) || planned.items.length !== actual.items.length) return false;
  return planned.items.every(
    (item, at) =>
      fits(item, actual.items[at]) || (planned.kind === "set" && actual.items.some((other) => fits(item, other))),
  );
}

export const fitsAt = (name: string, planned: Value, actual: Value): boolean =>
  fits(valueAt(planned, [name]) ?? nullOf(), valueAt(actual, [name]) ?? nullOf());

export const factsOf = (leaves: readonly Leaf[]): string[] =>
  leaves.flatMap(({ names, text }) => (isZero(text) ? [] : `${names.join(".")}=${text}`));

// With more old objects than this alike in every known value, there is no telling which one is meant.
const MOST_LOOKALIKES = 50;

/** Old objects by each of their values, so that finding the like of a new one does not take a look at them all. */
export class OldObjects {
  readonly #byFact = new Map<string, ResourceChange[]>();

  constructor(changes: readonly ResourceChange[], moreFacts: (change: ResourceChange) => string[] = () => []) {
    for (const change of changes)
      for (const fact of new Set([...factsOf(leavesOf(change.before)), ...moreFacts(change)]))
        append(this.#byFact, fact, change);
  }

  /** The changes that share the rarest of these facts. */
  like(facts: readonly string[]): readonly ResourceChange[] {
    const [rarest = []] = facts
      .map((fact) => this.#byFact.get(fact) ?? [])
      .sort((one, other) => one.length - other.length);
    return rarest.length > MOST_LOOKALIKES ? [] : rarest;
  }
}
