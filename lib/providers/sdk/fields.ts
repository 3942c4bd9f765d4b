import type { Problem } from "@/lib/engine/provider";
import type { AttributeSchema, BlockSchema } from "@/lib/engine/schema/schema";
import { type ObjectType, t, type Type } from "@/lib/values/type";
import { objectLike, type Value } from "@/lib/values/value";

export type Complaint = Pick<Problem, "summary" | "detail">;

/** The hooks see only values that are set and wholly known, as plain data. */
type Behaviour = Readonly<{
  forcesReplacement?: boolean;
  /** The exceptions to that. Unlike the other hooks, it sees undefined for a null. */
  changesInPlace?(prior: never, next: never): boolean;
  /** For a field that may be either set or computed: taking it out of the configuration is a change. */
  resetsWhenRemoved?: boolean;
  /** For a top-level number of a provider with `zeroIsUnset`: here 0 and null do differ. */
  zeroCounts?: boolean;
  /** Unset, it is planned as null, yet the provider may then find a value for it, which is no change. */
  filledIn?: boolean;
  /** For a computed or filled-in field: whether the provider would choose this value unasked. Any other is reset. */
  isDefault?(value: never): boolean;
  conflictsWith?: readonly string[];
  /** The complaint must not repeat the value, which may be a secret. */
  validate?(value: never): Complaint | undefined;
  /** Whether two spellings mean the same, in which case the prior one is kept. */
  equivalent?(prior: never, next: never): boolean;
}>;

export type AttributeField = AttributeSchema & Behaviour & Readonly<{ default?: string | number | boolean }>;

export type BlockField = Behaviour &
  Readonly<{
    nesting: "single" | "list" | "set";
    fields: Fields;
    minItems?: number;
    maxItems?: number;
    /** With no block in the configuration, the provider supplies the value. */
    computed?: boolean;
  }>;

export type Field = AttributeField | BlockField;
export type Fields = Readonly<Record<string, Field>>;

type Plain<Of> = Of extends { kind: "list" | "set"; element: infer Element }
  ? Plain<Element>[]
  : Of extends { kind: "map"; element: infer Element }
    ? Record<string, Plain<Element>>
    : Of extends { kind: "object" }
      ? Record<string, unknown>
      : Of extends { kind: infer Kind extends keyof Scalars }
        ? Scalars[Kind]
        : never;
type Scalars = { string: string; number: number; bool: boolean; dynamic: Value };

type PlainField<Of> = Of extends { fields: infer Inner }
  ? Of extends { nesting: "single" }
    ? Attributes<Inner>
    : Attributes<Inner>[]
  : Of extends { type: infer Declared }
    ? Plain<Declared>
    : never;

type AlwaysPresent =
  { required: true } | { default: unknown } | { nesting: "list" | "set" } | { type: typeof t.dynamic };

/** An object as plain data. What is null, or not yet computed, is undefined; a dynamic attribute stays a `Value`. */
export type Attributes<Of> = {
  -readonly [Name in keyof Of as Of[Name] extends AlwaysPresent ? Name : never]: PlainField<Of[Name]>;
} & { -readonly [Name in keyof Of as Of[Name] extends AlwaysPresent ? never : Name]?: PlainField<Of[Name]> };

export const isBlock = (field: Field): field is BlockField => "fields" in field;

const objectTypes = new WeakMap<Fields, ObjectType>();

export function objectType(fields: Fields): ObjectType {
  let type = objectTypes.get(fields);
  if (!type) {
    const names = Object.keys(fields).sort();
    type = t.object(Object.fromEntries(names.map((name) => [name, fieldType(fields[name])])));
    objectTypes.set(fields, type);
  }
  return type;
}

/** An object with a value for each field. */
export const mapFields = (fields: Fields, member: (name: string, field: Field) => Value): Value =>
  objectLike(objectType(fields), (name) => member(name, fields[name]));

export function fieldType(field: Field): Type {
  if (!isBlock(field)) return field.type;
  const element = objectType(field.fields);
  return field.nesting === "single" ? element : t[field.nesting](element);
}

/** The schema as the engine sees it. */
export function blockSchema(fields: Fields): BlockSchema {
  const attributes: Record<string, AttributeSchema> = {};
  const blocks: Record<string, NonNullable<BlockSchema["blocks"]>[string]> = {};
  for (const [name, field] of Object.entries(fields)) {
    if (isBlock(field)) {
      const { nesting, minItems, maxItems } = field;
      blocks[name] = { ...blockSchema(field.fields), nesting, minItems, maxItems };
    } else {
      const { type, required, optional, computed, deprecated } = field;
      const { sensitive, concealed, concealedIfAdopted, copyOf, derivedFrom } = field;
      const secrecy = { sensitive, concealed, concealedIfAdopted, copyOf, derivedFrom };
      attributes[name] = { type, required, optional, computed, deprecated, ...secrecy };
    }
  }
  return { attributes, blocks };
}

/** Shorthands for the usual kinds of attribute. */
export const required = <const Of extends Type>(type: Of) => ({ type, required: true }) as const;
export const optional = <const Of extends Type>(type: Of) => ({ type, optional: true }) as const;
export const computed = <const Of extends Type>(type: Of) => ({ type, computed: true }) as const;
export const optionalComputed = <const Of extends Type>(type: Of) =>
  ({ type, optional: true, computed: true }) as const;

/** Says that these computed fields may spell out what the `sources` beside them hold. */
export const derivedFrom = <const Of extends Fields>(sources: readonly string[], fields: Of): Of =>
  Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, { ...field, derivedFrom: sources }])) as Of;

/** Makes a change to any of these fields replace the resource. */
export const replacing = <const Of extends Fields>(fields: Of): Of =>
  Object.fromEntries(
    Object.entries(fields).map(([name, field]) => [name, { ...field, forcesReplacement: true }]),
  ) as Of;
