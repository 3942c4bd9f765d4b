import type { Type } from "@/lib/values/type";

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
