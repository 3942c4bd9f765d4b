import { isKnown } from "./compare";
import { typeName } from "./describe";
import { deepFlags, isConcealed, withFlags, withoutFlags } from "./flags";
import { formatNumber, parseNumber } from "./number";
import { children } from "./parts";
import { set } from "./set";
import { quote } from "./text";
import { type CollectionType, hasDynamic, innerTypes, type ObjectType, sameType, t, type Type } from "./type";
import { commonElement, convertible, unify } from "./unify";
import {
  bool,
  list,
  map,
  type Mapping,
  nullOf,
  number,
  object,
  type Path,
  string,
  tuple,
  unknown,
  type Value,
} from "./value";

/** The message is a clause, such as `element 0: a number is required`, and never holds a value. */
export class ConversionError extends Error {
  constructor(
    readonly reason: string,
    readonly path: Path = [],
  ) {
    const steps = path.map((step) => (typeof step === "number" ? `element ${step}: ` : `attribute ${quote(step)}: `));
    super(steps.join("") + reason);
  }
}

export function convert(value: Value, type: Type): Value {
  if (value.type === type || type.kind === "dynamic" || sameType(value.type, type)) return value;
  // Only a set that stays a set can keep flags on its elements alone.
  if (type.kind === "set" || value.kind !== "set") return withFlags(convertContent(value, type), value);
  return withFlags(convertContent(withoutFlags(value), type), deepFlags(value));
}

/** Undefined where `convert` would throw. */
export function tryConvert(value: Value, type: Type): Value | undefined {
  try {
    return convert(value, type);
  } catch (problem) {
    if (problem instanceof ConversionError) return undefined;
    throw problem;
  }
}

function convertContent(value: Value, type: Type): Value {
  if (value.kind === "null" || value.kind === "unknown") {
    if (!convertible(value.type, type)) throw mismatch(value, type);
    const resolved = resolve(type, value.type);
    if (value.kind === "null") return nullOf(resolved);
    return { kind: "unknown", type: resolved, facts: value.facts?.notNull ? { notNull: true } : undefined };
  }
  const result = convertKnown(value, type);
  if (!result) throw mismatch(value, type);
  return result;
}

function mismatch(value: Value, type: Type): ConversionError {
  const wanted = `${type.kind === "object" ? "an" : "a"} ${typeName(type)} is required`;
  return new ConversionError(value.kind === "string" ? wanted : `${wanted}, but this is ${typeName(value.type)}`);
}

const truths = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

function convertKnown(value: Value, type: Type): Value | undefined {
  switch (type.kind) {
    case "string":
      if (value.kind === "number") return string(formatNumber(value.value));
      return value.kind === "bool" ? string(String(value.value)) : undefined;
    case "number": {
      const parsed = value.kind === "string" ? parseNumber(value.value) : undefined;
      return parsed === undefined ? undefined : number(parsed);
    }
    case "bool":
      return value.kind === "string" && truths.has(value.value) ? bool(truths.get(value.value)!) : undefined;
    case "tuple":
      if (value.kind !== "tuple" || value.items.length !== type.elements.length) return undefined;
      return tuple(value.items.map((item, index) => convertChild(value, index, item, type.elements[index])));
    case "object":
      return "entries" in value ? toObject(value, type) : undefined;
    case "dynamic":
      return value;
    default:
      return (type.kind === "map" ? "entries" : "items") in value ? toCollection(value, type) : undefined;
  }
}

function convertChild(parent: Value, step: string | number, child: Value, type: Type): Value {
  try {
    return convert(child, type);
  } catch (problem) {
    if (!(problem instanceof ConversionError)) throw problem;
    // The keys of a concealed value are secret too.
    throw new ConversionError(problem.reason, isConcealed(parent) ? [] : [step, ...problem.path]);
  }
}

function toObject(value: Mapping, type: ObjectType): Value {
  return object(
    Array.from(type.attributes, ([name, wanted]): [string, Value] => {
      const given = value.entries.get(name);
      if (given) return [name, convertChild(value, name, given, wanted)];
      if (type.optional?.has(name)) return [name, nullOf(resolve(wanted))];
      throw new ConversionError(`attribute ${quote(name)} is required`);
    }),
  );
}

function convertAll(value: Value, items: readonly Value[], wanted: Type): Value[] {
  const keys = "entries" in value ? [...value.entries.keys()] : undefined;
  return items.map((item, index) =>
    item.type === wanted ? item : convertChild(value, keys?.[index] ?? index, item, wanted),
  );
}

/** For an element type with `any` in it: the one type that all the items can take, and the items in it. */
function unifyItems(value: Value, given: readonly Value[], type: CollectionType): { element: Type; items: Value[] } {
  const common = (type.kind === "map" ? unify : commonElement)(given.map((item) => item.type));
  const items = common ? convertAll(value, given, common) : given;
  const element = items.find((item) => item.type.kind !== "dynamic")?.type ?? t.dynamic;
  if (!common || items.some((item) => item.type.kind !== "dynamic" && !sameType(item.type, element))) {
    throw new ConversionError(`all elements of a ${type.kind} must have the same type`);
  }
  return { element, items: convertAll(value, items, element) };
}

function toCollection(value: Value, type: CollectionType): Value {
  const converted = convertAll(value, children(value), type.element);
  const { element, items } =
    converted.length > 0 && hasDynamic(type.element)
      ? unifyItems(value, converted, type)
      : { element: resolve(type.element, "element" in value.type ? value.type.element : t.dynamic), items: converted };
  if ("entries" in value)
    return map(
      element,
      Array.from(value.entries.keys(), (key, at) => [key, items[at]] as const),
    );
  if (type.kind === "set") return set(element, items);
  // Unknown elements of a set may turn out equal, so neither its length nor its order is known.
  return value.kind === "set" && items.length > 1 && !isKnown(value) ? unknown(t.list(element)) : list(element, items);
}

/** The type that a constraint gives: nothing in it is optional, and each `any` is filled from the given type. */
function resolve(constraint: Type, given: Type = t.dynamic): Type {
  switch (constraint.kind) {
    case "dynamic":
      return given;
    case "list":
    case "set":
    case "map":
      return { kind: constraint.kind, element: resolve(constraint.element, unify(innerTypes(given))) };
    case "tuple":
      return t.tuple(constraint.elements.map((element, index) => resolve(element, innerTypes(given)[index])));
    case "object": {
      const part = (name: string): Type | undefined =>
        given.kind === "object" ? given.attributes.get(name) : innerTypes(given)[0];
      const attributes = Array.from(
        constraint.attributes,
        ([name, type]) => [name, resolve(type, part(name))] as const,
      );
      return { kind: "object", attributes: new Map(attributes) };
    }
    default:
      return constraint;
  }
}
