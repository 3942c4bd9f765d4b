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

function toPlainField(field: Field, item: Value): unknown {
  if (!isBlock(field)) return field.type.kind === "dynamic" ? item : (toPlain(item) ?? field.default);
  if (field.nesting !== "single") return itemsOf(item).map((one) => toAttributes(field.fields, one));
  return item.kind === "object" ? toAttributes(field.fields, item) : undefined;
}

function toRecord(fields: Fields, value: Value, convert: typeof toPlainField): object {
  const attributes: Record<string, unknown> = {};
  for (const name in fields) {
    const field = fields[name];
    const plain = convert(field, attribute(value, name) ?? nullOf());
    if (plain !== undefined || !isBlock(field)) attributes[name] = plain;
  }
  return attributes;
}

export const toAttributes = <Of extends Fields>(fields: Of, value: Value): Attributes<Of> =>
  toRecord(fields, value, toPlainField) as Attributes<Of>;

function toDraftField(field: Field, item: Value): unknown {
  const isDynamic = !isBlock(field) && field.type.kind === "dynamic";
  return isDynamic || isKnown(item) ? toPlainField(field, item) : UNKNOWN;
}

export const toDraft = <Of extends Fields>(fields: Of, value: Value): Draft<Of> =>
  toRecord(fields, value, toDraftField) as Draft<Of>;

/** What a field holds when nothing is said of it. */
export function defaultOf(field: Field): Value {
  if (!isBlock(field)) return fromPlain(field.default, field.type);
  return fromPlain(field.nesting === "single" ? undefined : [], fieldType(field));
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
