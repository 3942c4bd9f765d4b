import type { Signature } from "@/lib/engine/provider";
import {
  type AttributeSchema,
  type BlockSchema,
  blockType,
  type NestedBlockSchema,
  type ProviderSchema,
  type ResourceSchema,
} from "@/lib/engine/schema/schema";
import { parseJson, typeFromJson } from "@/lib/values/json";
import { t, type Type } from "@/lib/values/type";
import { decodeMessage, type Note, type Version } from "./protocol";

type WireAttribute = Record<"required" | "optional" | "computed" | "sensitive" | "writeOnly", boolean> & {
  name: string;
  type: Uint8Array;
  structure?: { attributes: WireAttribute[]; nesting: number } | null;
};
type WireBlock = {
  attributes: WireAttribute[];
  blocks?: { name: string; block: WireBlock | null; nesting: number; minItems: number; maxItems: number }[];
};
type WireParameter = { name: string; type: Uint8Array; nullable: boolean; takesUnknown: boolean };
type WireSignature = { parameters: WireParameter[]; rest: WireParameter | null; returns: { type: Uint8Array } };
type Offers = Readonly<{ plansDeletes?: boolean; startsWithoutSchema?: boolean; moves?: boolean }>;
type WireSchemas = Record<"resources" | "dataSources" | "functions" | "ephemerals", Record<string, Uint8Array>> &
  Record<"provider" | "meta", Uint8Array> & { notes: Note[]; offers: Offers | null };

/** All that a plugin says of itself. */
export type Description = Offers &
  Readonly<{
    schema: ProviderSchema;
    ephemerals: Record<string, BlockSchema>;
    functions: Record<string, Signature>;
    hasMeta: boolean;
    notes: readonly Note[];
  }>;

const GROUP = 5;
const nestingOf = (code: number): NestedBlockSchema["nesting"] =>
  (["list", "set", "map"] as const)[code - 2] ?? "single";

const readType = (json: Uint8Array): Type => typeFromJson(parseJson(Buffer.from(json).toString()));

function readAttribute(wire: WireAttribute): AttributeSchema {
  const { type, structure, required, optional, computed, sensitive, writeOnly } = wire;
  const traits = { required, optional, computed, sensitive, writeOnly };
  if (!structure) return { ...traits, type: readType(type) };
  const nested = { ...readBlock(structure), nesting: nestingOf(structure.nesting) };
  const element = blockType(nested);
  return { ...traits, nested, type: nested.nesting === "single" ? element : t[nested.nesting](element) };
}

const readBlock = (wire: WireBlock | null): BlockSchema => ({
  attributes: Object.fromEntries(
    (wire?.attributes ?? []).map((attribute) => [attribute.name, readAttribute(attribute)]),
  ),
  blocks: Object.fromEntries(
    (wire?.blocks ?? []).map(({ name, block, nesting, minItems, maxItems }) => [
      name,
      {
        ...readBlock(block),
        nesting: nestingOf(nesting),
        isGroup: nesting === GROUP,
        minItems,
        maxItems: maxItems || undefined,
      },
    ]),
  ),
});

function readSchema(protocol: Version, bytes: Uint8Array): ResourceSchema {
  if (bytes.length === 0) return { attributes: {} };
  const { version, block } = decodeMessage<{ version: number; block: WireBlock | null }>(protocol, "Schema", bytes);
  return { ...readBlock(block), version };
}

function readSignature(protocol: Version, bytes: Uint8Array): Signature {
  const { parameters, rest, returns } = decodeMessage<WireSignature>(protocol, "Signature", bytes);
  return {
    parameters: [...parameters, ...(rest ? [rest] : [])].map(({ name, type, nullable, takesUnknown }) => ({
      ...{ name, nullable, takesUnknown },
      type: readType(type),
    })),
    variadic: !!rest,
    returns: readType(returns.type),
  };
}

/** AWS has over two thousand types, and a configuration uses a few. */
function onDemand<Item>(
  protocol: Version,
  encoded: Record<string, Uint8Array>,
  read: (protocol: Version, bytes: Uint8Array) => Item,
): Record<string, Item> {
  const items = {};
  for (const [name, bytes] of Object.entries(encoded)) {
    let item: Item | undefined;
    Object.defineProperty(items, name, { enumerable: true, get: () => (item ??= read(protocol, bytes)) });
  }
  return items;
}

/** The legacy SDK calls a setting required only while its environment variable is unset, so the plugin is left to check. */
const lenient = <Schema extends BlockSchema>(schema: Schema): Schema => ({
  ...schema,
  attributes: Object.fromEntries(
    Object.entries(schema.attributes).map(([name, attribute]) => [
      name,
      attribute.required ? { ...attribute, required: false, optional: true } : attribute,
    ]),
  ),
  blocks: Object.fromEntries(Object.entries(schema.blocks ?? {}).map(([name, block]) => [name, lenient(block)])),
});

export function describe(protocol: Version, bytes: Uint8Array): Description {
  const { provider, resources, dataSources, ephemerals, functions, meta, notes, offers } = decodeMessage<WireSchemas>(
    protocol,
    "Schemas",
    bytes,
  );
  const schema = {
    provider: lenient(readSchema(protocol, provider)),
    resources: onDemand(protocol, resources, readSchema),
    dataSources: onDemand(protocol, dataSources, readSchema),
  };
  return {
    ...offers,
    schema,
    ephemerals: onDemand(protocol, ephemerals, readSchema),
    functions: onDemand(protocol, functions, readSignature),
    notes,
    hasMeta: meta.length > 0,
  };
}
