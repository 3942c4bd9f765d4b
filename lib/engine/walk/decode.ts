import { blocksOfType, type Content, expressionOf, opening, readContent, type Shape } from "@/lib/config/blocks/body";
import { keyword } from "@/lib/config/blocks/constants";
import { Report } from "@/lib/config/report";
import {
  type BlockSchema,
  blockType,
  emptyBlocks,
  type NestedBlockSchema,
  nestedType,
  own,
} from "@/lib/engine/schema/schema";
import { writtenSchema, writtenType } from "@/lib/engine/schema/written-schema";
import type { Attribute, Block, Body } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { didYouMean } from "@/lib/hcl/suggest";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { ConversionError, convert } from "@/lib/values/convert";
import { containsSensitive, deepFlags, ownFlags, quoteUnlessConcealed, withFlags } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import { set } from "@/lib/values/set";
import { t, type Type } from "@/lib/values/type";
import {
  type Flags,
  list,
  map,
  nullOf,
  number,
  object,
  objectLike,
  string,
  tuple,
  unknown,
  type Value,
} from "@/lib/values/value";
import { bind } from "./scope";

const shapes = new WeakMap<BlockSchema, Shape>();

function shapeOf(schema: BlockSchema): Shape {
  if (!shapes.has(schema)) {
    const names = Object.keys(schema.attributes);
    const blocks = Object.entries(schema.blocks ?? {}).map(([type, { nesting }]) => [
      type,
      nesting === "map" ? ["key"] : [],
    ]);
    shapes.set(schema, {
      required: names.filter((name) => schema.attributes[name].required),
      optional: names.filter((name) => !schema.attributes[name].required),
      blocks: { ...Object.fromEntries(blocks), dynamic: ["type"] },
    });
  }
  return shapes.get(schema)!;
}

function decodeAttribute(attribute: Attribute, type: Type, scope: Scope): Value {
  const written = expressionOf(attribute);
  const value = evaluate(written, scope);
  scope.noted?.set(written, value);
  try {
    return convert(value, type);
  } catch (thrown) {
    if (!(thrown instanceof ConversionError)) throw thrown;
    const reason = quoteUnlessConcealed(`: ${thrown.message}`, [deepFlags(value)], "");
    fail(
      attribute.value.span,
      "Incorrect attribute value type",
      `This value does not fit "${attribute.name}"${reason}.`,
    );
  }
}

/** A block as written or generated. It has no value if it stands for an unknown number of blocks. */
type Decoded = Readonly<{ block: Block; value?: Value; labelFlags?: Flags }>;

function iterations(collection: Value): [Value, Value][] {
  if ("entries" in collection) return Array.from(collection.entries, ([key, value]) => [string(key), value]);
  if (!("items" in collection)) return [[unknown(), unknown()]];
  return collection.items.map((value, index) => [collection.kind === "set" ? value : number(index), value]);
}

function expandDynamic(block: Block, schema: NestedBlockSchema, scope: Scope, report: Report): Decoded[] {
  const isLabelled = schema.nesting === "map";
  const shape = {
    required: isLabelled ? ["for_each", "labels"] : ["for_each"],
    optional: ["iterator"],
    blocks: { content: [] },
  };
  const {
    attributes,
    blocks: [content, extra],
  } = readContent(block.body, shape, report);
  const [forEach, renamed] = [attributes.get("for_each"), attributes.get("iterator")];
  if (!forEach) return [];
  if (!content)
    fail(opening(block.body), "Missing dynamic content block", "Add content { … }, with the block's arguments.");
  if (extra) fail(extra.header, "Extraneous dynamic content block", "A dynamic block has one content block.");
  const iterator = renamed
    ? (keyword(renamed.value) ?? fail(renamed.value.span, "Invalid dynamic iterator name", "Write one plain name."))
    : block.labels[0].text;
  const collection = evaluate(expressionOf(forEach), scope);
  if (collection.kind === "null" || ["string", "number", "bool"].includes(collection.type.kind)) {
    fail(
      forEach.value.span,
      "Invalid dynamic for_each value",
      "for_each takes a list, a set or a map. For no blocks, use [].",
    );
  }
  const flags = ownFlags(collection);
  return iterations(collection).map(([key, value]) => {
    // An argument has a value for each element here, so none is noted.
    const inner = { ...bind(scope, [iterator, withFlags(object({ key, value }), flags)]), noted: undefined };
    const decoded = decode(content.body, schema, inner, report);

    if (collection.kind === "unknown") return { block };
    const labels = attributes.get("labels");
    // The iterator conceals just the arguments that use it, and so leaves the rest of the block to be reviewed.
    const flagged = withFlags(decoded, { sensitive: flags.sensitive, ephemeral: flags.ephemeral });
    return { ...(labels ? labelled(block, labels, inner) : { block }), value: flagged };
  });
}

function labelled(block: Block, labels: Attribute, scope: Scope): Decoded {
  const written = decodeAttribute(labels, t.list(t.string), scope);
  const [[key, extra], { span }] = [children(written), labels.value];
  if (key?.kind !== "string" || extra || containsSensitive(written))
    fail(span, "Invalid dynamic block label", "labels takes one string that is known when planning, and no secret.");
  return {
    block: { ...block, labels: [{ ...block.labels[0], text: key.value, span }] },
    labelFlags: deepFlags(written),
  };
}

function collect(
  type: string,
  schema: NestedBlockSchema,
  found: readonly Decoded[],
  body: Body,
  report: Report,
): Value {
  const values = found.flatMap(({ value }) => value ?? []);
  if (values.length < found.length) return unknown(nestedType(schema));
  const { nesting, minItems = 0, maxItems = nesting === "single" ? 1 : Infinity } = schema;
  if (values.length > maxItems) {
    const summary = nesting === "single" ? `Duplicate ${type} block` : `Too many ${type} blocks`;
    report.error(found[maxItems].block.header, summary, `There can be at most ${maxItems}.`);
  } else if (values.length < minItems) {
    const summary = nesting === "single" ? `Missing ${type} block` : `Insufficient ${type} blocks`;
    report.error(opening(body), summary, `There must be at least ${minItems}.`);
  }
  if (values.length === 0) return emptyBlocks(schema);
  if (nesting === "single") return values[0];
  const [element, isMixed] = [blockType(schema), nestedType(schema).kind === "dynamic"];
  if (nesting !== "map") return isMixed ? tuple(values) : (nesting === "list" ? list : set)(element, values);
  const entries = new Map<string, Value>();
  const flags = { concealed: found.some(({ labelFlags }) => labelFlags?.concealed) };
  for (const { block, value } of found) {
    const [{ text }] = block.labels;
    const detail = `There is one for ${quoteUnlessConcealed(`"${text}"`, [flags])} already.`;
    if (entries.has(text)) report.error(block.header, `Duplicate ${type} block`, detail);
    entries.set(text, value!);
  }
  return withFlags(isMixed ? object(entries) : map(element, entries), flags);
}

function checkDynamicTypes(content: Content, schema: BlockSchema, report: Report): void {
  for (const { labels } of blocksOfType(content, "dynamic")) {
    const [{ text, span }] = labels;
    if (own(schema.blocks, text)) continue;
    const hint = didYouMean(text, Object.keys(schema.blocks ?? {}));
    report.error(span, "Unsupported block type", `There is no block named "${text}" here.${hint}`);
  }
}

/** The blocks of one type, as written and as `dynamic` blocks generate them. */
function decodeBlocks(
  { blocks }: Content,
  type: string,
  schema: NestedBlockSchema,
  scope: Scope,
  report: Report,
): Decoded[] {
  return blocks.flatMap((block) => {
    if (block.type === type) return [{ block, value: decode(block.body, schema, scope, report) }];
    const generates = block.type === "dynamic" && block.labels[0].text === type;
    return (generates && report.attempt(() => expandDynamic(block, schema, scope, report))) || [];
  });
}

function decode(body: Body, declared: BlockSchema, scope: Scope, report: Report): Value {
  const schema = body.blocks.length > 0 ? writtenSchema(declared, body) : declared;
  const content = readContent(body, shapeOf(schema), report);
  if (content.blocks.length > 0) checkDynamicTypes(content, schema, report);
  function blocks(name: string, type: Type, nested: NestedBlockSchema): Value {
    const found = decodeBlocks(content, name, nested, scope, report);
    // For an attribute, [] would remove what other resources have added, such as a security group's rules.
    if (found.length === 0 && own(declared.attributes, name)) return nullOf(type);
    return collect(name, nested, found, body, report);
  }
  const argument = (attribute: Attribute, type: Type): Value =>
    report.attempt(() => decodeAttribute(attribute, writtenType(schema.attributes[attribute.name]), scope)) ??
    unknown(type);
  return objectLike(blockType(schema), (name, type) => {
    const nested = own(schema.blocks, name);
    if (nested) return blocks(name, type, nested);
    const attribute = content.attributes.get(name);
    return attribute ? argument(attribute, type) : nullOf(type);
  });
}

/** Evaluates a block's body as an object with every attribute of the schema. Throws a DiagnosticError. */
export function decodeBody(body: Body, schema: BlockSchema, scope: Scope): Value {
  const report = new Report();
  const value = decode(body, schema, scope, report);
  report.throwErrors();
  return value;
}
