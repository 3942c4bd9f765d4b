import type { Mapping, Path, Value } from "./value";

/** The values directly inside a value. */
export function children(value: Value): readonly Value[] {
  if ("items" in value) return value.items;
  return "entries" in value ? [...value.entries.values()] : [];
}

/** The same value with each child replaced by one of the same type. */
export function mapChildren(value: Value, change: (child: Value, step: string | number) => Value): Value {
  if ("items" in value) return { ...value, items: value.items.map(change) };
  if (!("entries" in value)) return value;
  const entries = new Map<string, Value>();
  value.entries.forEach((child, key) => entries.set(key, change(child, key)));
  return { ...value, entries };
}

/** Whether the value, or anything inside it, passes the test. */
export function someValue(value: Value, test: (value: Value) => boolean): boolean {
  if (test(value)) return true;
  const { kind } = value;
  if (kind === "list" || kind === "set" || kind === "tuple") return someItem(value.items, test);
  return (kind === "map" || kind === "object") && someEntry(value.entries, test);
}

const someItem = (items: readonly Value[], test: (value: Value) => boolean): boolean =>
  items.some((item) => someValue(item, test));

function someEntry(entries: Mapping["entries"], test: (value: Value) => boolean): boolean {
  for (const value of entries.values()) if (someValue(value, test)) return true;
  return false;
}

export const stepsInto = (value: Value): (readonly [Path[number], Value])[] =>
  "items" in value ? [...value.items.entries()] : "entries" in value ? [...value.entries] : [];
