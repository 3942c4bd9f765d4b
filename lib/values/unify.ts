import { innerTypes, isPrimitive, sameType, t, type Type } from "./type";

/** Whether some value of one type can be converted to the other. */
export function convertible(from: Type, to: Type): boolean {
  if (from.kind === "dynamic" || to.kind === "dynamic" || from === to) return true;
  switch (to.kind) {
    case "string":
      return isPrimitive(from);
    case "number":
    case "bool":
      return from.kind === to.kind || from.kind === "string";
    case "tuple":
      return (
        from.kind === "tuple" &&
        from.elements.length === to.elements.length &&
        from.elements.every((element, index) => convertible(element, to.elements[index]))
      );
    case "object":
      if (from.kind !== "object" && from.kind !== "map") return false;
      return [...to.attributes].every(([name, wanted]) => {
        const given = from.kind === "object" ? from.attributes.get(name) : from.element;
        if (given && convertible(given, wanted)) return true;
        return (!given || from.kind === "map") && to.optional?.has(name) === true;
      });
    default: {
      const sources = to.kind === "map" ? ["map", "object"] : ["list", "set", "tuple"];
      if (!sources.includes(from.kind)) return false;
      const inner = innerTypes(from);
      if (to.element.kind !== "dynamic") return inner.every((type) => convertible(type, to.element));
      return inner.length === 0 || (to.kind === "map" ? unify(inner) : commonElement(inner)) !== undefined;
    }
  }
}

/** The element type of a list or set of values of these types. */
export function commonElement(types: readonly Type[]): Type | undefined {
  const common = unify(types);
  return common?.kind === "dynamic" && types.some(({ kind }) => kind !== "dynamic") ? undefined : common;
}

/** When types of different kinds meet, the first of these that can hold them all wins. */
const preference = ["string", "number", "bool", "list", "map", "tuple", "object", "set", "dynamic"];

/** The one type that all of these convert to, as for the two results of a conditional. */
export function unify(types: readonly Type[]): Type | undefined {
  if (types.every((type) => sameType(type, types[0]))) return types[0];
  const known = types.filter(({ kind }) => kind !== "dynamic");
  const kinds = new Set(known.map(({ kind }) => kind));
  const fits = (candidate: Type | undefined): candidate is Type =>
    candidate !== undefined && types.every((type) => convertible(type, candidate));

  if (kinds.size === 1 && !isPrimitive(known[0])) {
    if (known.length < types.length) return t.dynamic;
    const common = unifyAlike(types);
    return fits(common) ? common : undefined;
  }
  if (kinds.has("object") && kinds.has("tuple")) return undefined;
  for (const [collection, structure] of [
    ["list", "tuple"],
    ["map", "object"],
  ] as const) {
    if (kinds.size !== 2 || !kinds.has(collection) || !kinds.has(structure)) continue;
    const element = unify(types.filter(({ kind }) => kind === structure).flatMap(innerTypes));
    const common = element && unify(types.map((type) => (type.kind === structure ? t[collection](element) : type)));
    if (common?.kind === collection) return common;
  }
  const rank = (type: Type): number =>
    preference.indexOf(type.kind) + ("element" in type ? rank(type.element) / preference.length : 0);
  return types.toSorted((a, b) => rank(a) - rank(b)).find(fits);
}

/** Tuples or objects of one shape unify part by part; of different shapes, into a list or a map. */
function unifyAlike(types: readonly Type[]): Type | undefined {
  const [first] = types;
  const shapes = types.map((type) => (type.kind === "object" ? type.attributes : new Map(innerTypes(type).entries())));
  const keys: (string | number)[] = [...shapes[0].keys()];
  const parts: ReadonlyMap<string | number, Type>[] = shapes;
  if ("element" in first || parts.some((part) => part.size !== keys.length || keys.some((key) => !part.has(key)))) {
    const element = unify(types.flatMap(innerTypes));
    return element && { kind: "element" in first ? first.kind : first.kind === "tuple" ? "list" : "map", element };
  }
  const unified = keys.map((key) => unify(parts.map((part) => part.get(key)!)));
  if (!unified.every((type) => type !== undefined)) return undefined;
  if (first.kind === "tuple") return t.tuple(unified);
  return { kind: "object", attributes: new Map(keys.map((key, index) => [String(key), unified[index]])) };
}
