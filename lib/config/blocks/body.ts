import type { Report } from "@/lib/config/report";
import type { Attribute, Block, Body, Expression } from "@/lib/hcl/ast";
import { withTemplates } from "@/lib/hcl/json";
import type { Span } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";
import { isJson, jsonBlocks } from "./json-body";

/** What a body may hold. Each type of block is given with the names of its labels. */
export type Shape = Readonly<{
  required?: readonly string[];
  optional?: readonly string[];
  blocks?: Readonly<Record<string, readonly string[]>>;
}>;

export type Content = Readonly<{ attributes: ReadonlyMap<string, Attribute>; blocks: readonly Block[] }>;

const NO_ATTRIBUTES: Content["attributes"] = new Map();

/** Whether the body has only arguments, in native syntax, and `test` holds for the name of each. */
function hasOnlyArguments({ attributes, blocks }: Body, test: (name: string) => boolean): boolean {
  let isPlain = blocks.length === 0;
  attributes.forEach(({ name, nameSpan }) => (isPlain &&= !isJson(nameSpan) && test(name)));
  return isPlain;
}

/** Takes what the shape names, and leaves everything else in `rest`. */
export function takeContent(body: Body, shape: Shape, report: Report): Content & Readonly<{ rest: Body }> {
  // Most resources have no meta-argument.
  if (!shape.required && hasOnlyArguments(body, (name) => !shape.optional?.includes(name)))
    return { attributes: NO_ATTRIBUTES, blocks: body.blocks, rest: body };
  return sortOut(body, shape, report);
}

function sortOut(body: Body, shape: Shape, report: Report): Content & Readonly<{ rest: Body }> {
  const { required = [], optional = [], blocks: labelNames = {} } = shape;
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  const rest = { attributes: new Map<string, Attribute>(), blocks: [] as Block[], span: body.span };
  body.attributes.forEach((attribute, key) => {
    const { name, nameSpan } = attribute;
    if (Object.hasOwn(labelNames, name) && isJson(nameSpan)) {
      for (const block of report.attempt(() => jsonBlocks(attribute, labelNames[name])) ?? []) blocks.push(block);
    } else if (!required.includes(name) && !optional.includes(name)) rest.attributes.set(key, attribute);
    else if (attributes.has(name)) report.error(nameSpan, "Duplicate argument", `Set "${name}" only once.`);
    else attributes.set(name, attribute);
  });
  for (const block of body.blocks) {
    if (!Object.hasOwn(labelNames, block.type)) rest.blocks.push(block);
    else if (hasLabels(block, labelNames[block.type], report)) blocks.push(block);
  }
  for (const name of required) {
    if (!attributes.has(name)) report.error(opening(body), "Missing required argument", `Set "${name}" in this block.`);
  }
  return { attributes, blocks, rest };
}

const fits = (body: Body, { required = [], optional = [] }: Shape): boolean =>
  hasOnlyArguments(body, (name) => optional.includes(name) || required.includes(name)) &&
  required.every((name) => body.attributes.has(name));

/** Like `takeContent`, but anything else is an error. */
export function readContent(body: Body, shape: Shape, report: Report): Content {
  // Every instance's body comes through here, and most need no sorting out.
  return fits(body, shape) ? body : refuseRest(sortOut(body, shape, report), shape, report);
}

function refuseRest(content: Content & Readonly<{ rest: Body }>, shape: Shape, report: Report): Content {
  if (content.rest.attributes.size + content.rest.blocks.length === 0) return content;
  const argumentNames = [...(shape.required ?? []), ...(shape.optional ?? [])];
  const blockTypes = Object.keys(shape.blocks ?? {});
  for (const { name, nameSpan } of content.rest.attributes.values()) {
    const summary = isJson(nameSpan) ? "Extraneous JSON object property" : "Unsupported argument";
    const hint = blockTypes.includes(name)
      ? ` It is a block: write ${name} { … }, with no equals sign.`
      : didYouMean(name, [...argumentNames, ...blockTypes]);
    report.error(nameSpan, summary, `There is no argument named "${name}" here.${hint}`);
  }
  for (const block of content.rest.blocks) {
    const hint = argumentNames.includes(block.type)
      ? ` It is an argument: write ${block.type} = …, with an equals sign.`
      : didYouMean(block.type, blockTypes);
    report.error(typeSpan(block), "Unsupported block type", `There is no block named "${block.type}" here.${hint}`);
  }
  return content;
}

function hasLabels({ type, labels, header }: Block, names: readonly string[], report: Report): boolean {
  if (labels.length === names.length) return true;
  const detail = `Write this block as ${[type, ...names.map((name) => `"${name.toUpperCase()}"`)].join(" ")} { … }.`;
  if (labels.length > names.length) report.error(labels[names.length].span, `Extraneous label for ${type}`, detail);
  else report.error(header, `Missing ${names[labels.length]} for ${type}`, detail);
  return false;
}

/** Where an error about something missing from a body points: its first brace, or in JSON its last. */
export function opening({ span }: Body): Span {
  const start = isJson(span) ? span.end - 1 : span.start;
  return { ...span, start, end: start + 1 };
}

const typeSpan = ({ type, header }: Block): Span => ({ ...header, end: header.start + type.length });

export const blocksOfType = ({ blocks }: Pick<Content, "blocks">, type: string): Block[] =>
  blocks.filter((block) => block.type === type);

const templates = new WeakMap<Attribute, Expression>();

/** The attribute's value as something to evaluate, in which a JSON string is a template. */
export function expressionOf(attribute: Attribute): Expression {
  if (!isJson(attribute.span)) return attribute.value;
  if (!templates.has(attribute)) templates.set(attribute, withTemplates(attribute.value));
  return templates.get(attribute)!;
}

export const emptyBody = (span: Span): Body => ({ attributes: new Map(), blocks: [], span });
