import { sameEntries, sameItems } from "@/lib/collections/maps";

export type PrimitiveType = Readonly<{ kind: "string" | "number" | "bool" }>;
/** `any` in a constraint; in a value, a type that is not yet known. */
export type DynamicType = Readonly<{ kind: "dynamic" }>;
export type CollectionType = Readonly<{ kind: "list" | "set" | "map"; element: Type }>;
export type TupleType = Readonly<{ kind: "tuple"; elements: readonly Type[] }>;
export type ObjectType = Readonly<{
  kind: "object";
  attributes: ReadonlyMap<string, Type>;
  optional?: ReadonlySet<string>;
}>;
export type Type = PrimitiveType | DynamicType | CollectionType | TupleType | ObjectType;

export const t = {
  string: { kind: "string" },
  number: { kind: "number" },
  bool: { kind: "bool" },
  dynamic: { kind: "dynamic" },
  list: <const Element extends Type>(element: Element) => ({ kind: "list", element }) as const,
  set: <const Element extends Type>(element: Element) => ({ kind: "set", element }) as const,
  map: <const Element extends Type>(element: Element) => ({ kind: "map", element }) as const,
  tuple: (elements: readonly Type[]): TupleType => ({ kind: "tuple", elements }),
  object: (attributes: Readonly<Record<string, Type>>): ObjectType => ({
    kind: "object",
    attributes: new Map(Object.entries(attributes)),
  }),
} as const;

export const isPrimitive = (type: Type): type is PrimitiveType =>
  type.kind === "string" || type.kind === "number" || type.kind === "bool";

/** The types directly inside a type. */
export function innerTypes(type: Type): readonly Type[] {
  if ("element" in type) return [type.element];
  if (type.kind === "tuple") return type.elements;
  return type.kind === "object" ? [...type.attributes.values()] : [];
}

export const hasDynamic = (type: Type): boolean =>
  !isPrimitive(type) && (type.kind === "dynamic" || innerTypes(type).some(hasDynamic));

/** Which attributes are optional does not count. */
export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if ("element" in a && "element" in b) return sameType(a.element, b.element);
  if (a.kind === "tuple" && b.kind === "tuple") return sameItems(a.elements, b.elements, sameType);
  return a.kind !== "object" || b.kind !== "object" || sameEntries(a.attributes, b.attributes, sameType);
}
