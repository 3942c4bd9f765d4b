import type { PathPattern } from "@/lib/values/flags";
import { mapChildren } from "@/lib/values/parts";
import { set } from "@/lib/values/set";
import { compareStrings } from "@/lib/values/text";
import { hasDynamic, type ObjectType, t, type Type } from "@/lib/values/type";
import { list, map, nullOf, object, type Path, tuple, type Value } from "@/lib/values/value";

export type AttributeSchema = Readonly<{
  type: Type;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  /**
   * Plandock hides it, though Terraform does not call it sensitive. Paths narrow that to parts of it, as
   * `[[null, "labels"]]` does to the labels of each element.
   */
  concealed?: boolean | readonly PathPattern[];
  /** Concealed in an object that was made elsewhere, since no one has said which parts of it are secret. */
  concealedIfAdopted?: boolean;
  /** The attribute beside it that it repeats. It is concealed wherever that one is. */
  copyOf?: string;
  /** The attributes beside it that it is made from. It is concealed if any part of them is. */
  derivedFrom?: readonly string[];
  /** Why not to use it any more, shown as a warning when it is set. */
  deprecated?: string;
  /** The value goes to the provider, and into no plan or state. */
  writeOnly?: boolean;
  /** For an attribute made of attributes, each with its own traits. */
  nested?: NestedBlockSchema;
}>;

export type NestedBlockSchema = BlockSchema &
  Readonly<{
    nesting: "single" | "list" | "set" | "map";
    minItems?: number;
    maxItems?: number;
    /** A single block that, left out, counts as an empty one. */
    isGroup?: boolean;
  }>;

export type BlockSchema = Readonly<{
  attributes: Readonly<Record<string, AttributeSchema>>;
  blocks?: Readonly<Record<string, NestedBlockSchema>>;
}>;

export type ResourceSchema = BlockSchema & Readonly<{ version?: number }>;

export type ProviderSchema = Readonly<{
  provider: BlockSchema;
  resources: Readonly<Record<string, ResourceSchema>>;
  dataSources: Readonly<Record<string, ResourceSchema>>;
}>;

const blockTypes = new WeakMap<BlockSchema, ObjectType>();

/** Blocks that hold a dynamic attribute may differ in type, so they make a tuple or an object. */
export function nestedType(schema: NestedBlockSchema): Type {
  const element = blockType(schema);
  if (schema.nesting === "single") return element;
  return schema.nesting !== "set" && hasDynamic(element) ? t.dynamic : t[schema.nesting](element);
}

/** The value of a nested block type when no such block is written. */
export function emptyBlocks(schema: NestedBlockSchema): Value {
  const { nesting, isGroup, blocks } = schema;
  const element = blockType(schema);
  if (nesting === "set") return set(element, []);
  if (nesting === "list") return hasDynamic(element) ? tuple([]) : list(element, []);
  if (nesting === "map") return hasDynamic(element) ? object([]) : map(element, []);
  if (!isGroup) return nullOf(element);
  const member = (name: string, type: Type): Value => (own(blocks, name) ? emptyBlocks(blocks![name]) : nullOf(type));
  return object(Array.from(element.attributes, ([name, type]) => [name, member(name, type)] as const));
}

/** The type of the object that a block with this schema stands for. */
export function blockType(schema: BlockSchema): ObjectType {
  return blockTypes.get(schema) ?? blockTypes.set(schema, makeBlockType(schema)).get(schema)!;
}

function makeBlockType(schema: BlockSchema): ObjectType {
  const attributes = Object.entries(schema.attributes).map(([name, { type }]) => [name, type] as const);
  const blocks = Object.entries(schema.blocks ?? {}).map(([name, nested]) => [name, nestedType(nested)] as const);
  const sorted = [...attributes, ...blocks].sort(([a], [b]) => compareStrings(a, b));
  return { kind: "object", attributes: new Map(sorted) };
}

/** Looks up a name that a user wrote, which may be `constructor`. */
export const own = <Item>(record: Readonly<Record<string, Item>> | undefined, name: string): Item | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;

/** The schema of what is inside a nested block or a nested attribute. */
export const innerSchema = (schema: BlockSchema, name: string): NestedBlockSchema | undefined =>
  own(schema.blocks, name) ?? own(schema.attributes, name)?.nested;

export function isWriteOnly(schema: BlockSchema, [name, ...rest]: Path): boolean {
  if (own(schema.attributes, String(name))?.writeOnly) return true;
  const inner = rest.length > 0 ? innerSchema(schema, String(name)) : undefined;
  return inner !== undefined && isWriteOnly(inner, inner.nesting === "single" ? rest : rest.slice(1));
}

/** Changes each block in the value of a nested block type. `step` is absent for a single block. */
export function mapBlocks(
  schema: NestedBlockSchema,
  value: Value,
  change: (block: Value, step?: string | number) => Value,
): Value {
  return schema.nesting === "single" ? change(value) : mapChildren(value, change);
}

export const isReadOnly = ({ required, optional }: AttributeSchema): boolean => !required && !optional;
