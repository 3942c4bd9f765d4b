import { compareStrings } from "@/lib/values/text";
import { type ObjectType, type Type, t } from "@/lib/values/type";
import { type Value, mapChildren } from "@/lib/values/value";

export type AttributeSchema = Readonly<{
  type: Type;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  /** Why not to use it any more, shown as a warning when it is set. */
  deprecated?: string;
}>;

export type NestedBlockSchema = BlockSchema &
  Readonly<{ nesting: "single" | "list" | "set" | "map"; minItems?: number; maxItems?: number }>;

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

export function nestedType(schema: NestedBlockSchema): Type {
  return schema.nesting === "single" ? blockType(schema) : t[schema.nesting](blockType(schema));
}

/** The type of the object that a block with this schema stands for. */
export function blockType(schema: BlockSchema): ObjectType {
  if (!blockTypes.has(schema)) {
    const attributes = Object.entries(schema.attributes).map(([name, { type }]) => [name, type] as const);
    const blocks = Object.entries(schema.blocks ?? {}).map(([name, nested]) => [name, nestedType(nested)] as const);
    const sorted = [...attributes, ...blocks].sort(([a], [b]) => compareStrings(a, b));
    blockTypes.set(schema, { kind: "object", attributes: new Map(sorted) });
  }
  return blockTypes.get(schema)!;
}

/** Looks up a name that a user wrote, which may be `constructor`. */
export const own = <Item>(record: Readonly<Record<string, Item>> | undefined, name: string): Item | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;

/** Changes each block in the value of a nested block type. `step` is absent for a single block. */
export function mapBlocks(
  schema: NestedBlockSchema,
  value: Value,
  change: (block: Value, step?: string | number) => Value,
): Value {
  return schema.nesting === "single" ? change(value) : mapChildren(value, change);
}

export const isReadOnly = ({ required, optional }: AttributeSchema): boolean => !required && !optional;
