import { remember } from "@/lib/collections/maps";
import type { Stored } from "@/lib/engine/provider";
import type { Value } from "@/lib/values/value";
import { type Attributes, type Fields, mapFields } from "./fields";
import { attribute, toAttributes, toPlain } from "./plain";
import { readPrivate } from "./private-data";

// For arguments with `zeroCounts`. Terraform writes 0 for a number that was removed, and release 0.1.0 kept a 0 that
// was, so a 0 in state counts only where the private data says that it was configured.

const counting = new WeakMap<Fields, string[]>();
const countingNames = (schema: Fields): string[] =>
  remember(counting, schema, () => Object.keys(schema).filter((name) => schema[name].zeroCounts));

const zerosIn = (schema: Fields, value: Value): string[] =>
  countingNames(schema).filter((name) => toPlain(attribute(value, name)!) === 0);

/** Makes setting such an argument to 0, or removing a 0 that was set, a change. `zeros` is for the private data. */
export function planZeros(
  schema: Fields,
  planned: Value,
  config: Value,
  before: readonly string[] = [],
): { value: Value; zeros?: string[] } {
  const zeros = zerosIn(schema, config);
  const names = zeros.concat(before);
  if (names.length === 0) return { value: planned };
  const value = mapFields(schema, (name) => attribute(names.includes(name) ? config : planned, name)!);
  return { value, zeros: zeros.length > 0 ? zeros : undefined };
}

/** A stored object's attributes, less each 0 that stands for null. */
export function storedAttributes<Of extends Fields>(schema: Of, stored: Stored): Attributes<Of> {
  const unset = zerosIn(schema, stored.value).filter((name) => !readPrivate(stored).zeros?.includes(name));
  return { ...toAttributes(schema, stored.value), ...Object.fromEntries(unset.map((name) => [name, undefined])) };
}
