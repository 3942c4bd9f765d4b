import { isKnown } from "@/lib/values/compare";
import { toJsNumber } from "@/lib/values/number";
import { set } from "@/lib/values/set";
import type { Type } from "@/lib/values/type";
import { bool, list, map, nullOf, number, object, string, unknown, type Value } from "@/lib/values/value";
import { type Attributes, type Field, type Fields, fieldType, isBlock, mapFields } from "./fields";

/** Stands for a value that is known only after apply. */
export const UNKNOWN = Symbol("unknown");

/** Attributes while planning, when any of them may not be known yet. */
export type Draft<Of> = { [Name in keyof Attributes<Of>]: Attributes<Of>[Name] | typeof UNKNOWN };

export const attribute = (value: Value | undefined, name: string): Value | undefined =>
  value?.kind === "object" ? value.entries.get(name) : undefined;

export const itemsOf = (value: Value | undefined): readonly Value[] => (value && "items" in value ? value.items : []);

/** A null or unknown value is undefined, and is left out of a collection. */
export function toPlain(value: Value): unknown {
  switch (value.kind) {
    case "null":
    case "unknown":
      return undefined;
    case "number":
      return toJsNumber(value.value);
    case "string":
    case "bool":
      return value.value;
    case "map":
    case "object":
      return Object.fromEntries(
        Array.from(value.entries, ([key, item]) => [key, toPlain(item)]).filter(([, item]) => item !== undefined),
      );
    default:
      return value.items.map(toPlain).filter((item) => item !== undefined);
  }
}

export function fromPlain(plain: unknown, type: Type): Value {
  if (plain === UNKNOWN) return unknown(type);
  if (plain === undefined || plain === null) return nullOf(type);
  switch (type.kind) {
    case "string":
      return string(plain as string);
    case "number":
      return number(plain as number);
    case "bool":
      return bool(plain as boolean);
    case "list":
    case "set": {
      const items = (plain as unknown[]).map((item) => fromPlain(item, type.element));
      return (type.kind === "list" ? list : set)(type.element, items);
    }
    case "map":
      return map(
        type.element,
        Object.entries(plain).map(([key, item]) => [key, fromPlain(item, type.element)] as const),
      );
    case "object":
      return object(
        Array.from(type.attributes, ([name, inner]) => [name, fromPlain(Reflect.get(plain, name), inner)] as const),
      );
    default:
      return plain as Value;
  }
}

export function toAttributes<Of extends Fields>(fields: Of, value: Value): Attributes<Of> {
  const attributes: Record<string, unknown> = {};
  for (const name in fields) {
    const field = fields[name];
    const item = attribute(value, name) ?? nullOf();
    if (!isBlock(field)) attributes[name] = field.type.kind === "dynamic" ? item : (toPlain(item) ?? field.default);
    else if (field.nesting !== "single") attributes[name] = itemsOf(item).map((one) => toAttributes(field.fields, one));
    else if (item.kind === "object") attributes[name] = toAttributes(field.fields, item);
  }
  return attributes as Attributes<Of>;
}

/** What a field holds when nothing is said of it. */
export function defaultOf(field: Field): Value {
  if (!isBlock(field)) return fromPlain(field.default, field.type);
  return fromPlain(field.nesting === "single" ? undefined : [], fieldType(field));
}

export function toDraft<Of extends Fields>(fields: Of, value: Value): Draft<Of> {
  const draft: Record<string, unknown> = toAttributes(fields, value);
  for (const name in fields) {
    const item = attribute(value, name);
    if (item && draft[name] !== item && !isKnown(item)) draft[name] = UNKNOWN;
  }
  return draft as Draft<Of>;
}

/** `base` with the attributes that `changes` names. What neither has takes its default. */
export function withAttributes(fields: Fields, base: Value | undefined, changes: object): Value {
  return mapFields(fields, (name, field) => {
    const kept = name in changes ? undefined : attribute(base, name);
    if (kept) return kept;
    const plain: unknown = Reflect.get(changes, name);
    if (!isBlock(field)) return fromPlain(plain ?? field.default, field.type);
    const type = fieldType(field);
    if (plain === UNKNOWN) return unknown(type);
    const block = (one: object): Value => withAttributes(field.fields, undefined, one);
    if (type.kind !== "list" && type.kind !== "set") return plain ? block(plain) : nullOf(type);
    return (type.kind === "list" ? list : set)(type.element, ((plain ?? []) as object[]).map(block));
  });
}
