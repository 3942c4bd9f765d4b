import { scan, type ScannedBlock } from "./scan";
import type { Scope } from "./scope";
import { DYNAMIC, LANGUAGE, named, type Shape } from "./shapes";

export type Suggestion = Readonly<{
  label: string;
  kind: "type" | "argument" | "block" | "reference" | "function";
  detail?: string;
  required?: boolean;
}>;

/** Each suggestion takes the place of the text between `from` and the cursor. */
export type Suggestions = Readonly<{ from: number; options: readonly Suggestion[] }>;

/** A name that is being typed, after the steps that lead to it, as in `docker_container.web[0].na`. */
const REFERENCE = /(?:([A-Za-z_][\w-]*(?:\.[\w-]+|\[[^\]\n]*\])*)\.)?([A-Za-z_][\w-]*)?$/;
const LONGEST_REFERENCE = 300;
const TYPES = ["string", "number", "bool", "any", "list", "map", "set", "object", "tuple", "optional"];

const each = (kind: Suggestion["kind"], labels: Iterable<string>): Suggestion[] =>
  Array.from(new Set(labels), (label) => ({ label, kind }));

const after = (prefix: string, names: Iterable<string>): string[] =>
  [...names].flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));

const ancestors = (block: ScannedBlock | undefined): ScannedBlock[] =>
  block ? [block, ...ancestors(block.parent)] : [];

function shapeOf({ type, labels, parent }: ScannedBlock, scope: Scope): Shape | undefined {
  if (!parent || (parent.type === "check" && type === "data")) return scope.shapeOf(type, labels);
  if (type === "dynamic") return DYNAMIC;
  const isContent = type === "content" && parent.type === "dynamic";
  const [holder, name] = isContent ? [parent.parent, parent.labels[0] ?? ""] : [parent, type];
  return holder && named(shapeOf(holder, scope)?.blocks, name);
}

function inBody(block: ScannedBlock | undefined, scope: Scope): Suggestion[] {
  if (!block) return each("block", Object.keys(LANGUAGE));
  const { attributes = {}, blocks = {} } = shapeOf(block, scope) ?? {};
  return [
    ...Object.entries(attributes)
      .filter(([name, { readOnly, deprecated }]) => !readOnly && !deprecated && !block.arguments.has(name))
      .map(([label, { type, required }]): Suggestion => ({ label, kind: "argument", detail: type, required })),
    ...each("block", Object.keys(blocks)),
  ];
}

function inLabel(type: string, block: ScannedBlock | undefined, scope: Scope): Suggestion[] {
  if (type !== "dynamic") return each("type", after(`${type}.`, scope.types));
  return each("type", Object.keys((block && shapeOf(block, scope)?.blocks) ?? {}));
}

function attributesOf(schema: Shape | undefined, steps: readonly string[]): Suggestion[] {
  const { attributes = {}, blocks = {} } = steps.reduce((outer, step) => named(outer?.blocks, step), schema) ?? {};
  return [
    ...Object.entries(attributes).map(([label, { type }]): Suggestion => ({ label, kind: "reference", detail: type })),
    ...each("reference", Object.keys(blocks)),
  ];
}

/** What can be referred to only here, or is declared nowhere. */
function givenNames(block: ScannedBlock | undefined): string[] {
  const pair = (name: string): string[] => [`${name}.key`, `${name}.value`];
  const local = ancestors(block).flatMap(({ type, labels, arguments: given }) => {
    if (type === "dynamic") return pair(given.get("iterator") ?? labels[0]);
    return given.has("for_each") ? pair("each") : given.has("count") ? ["count.index"] : [];
  });
  return [...local, "path.module", "path.root", "terraform.workspace"];
}

function inExpression(steps: readonly string[], block: ScannedBlock | undefined, scope: Scope): Suggestion[] {
  const names = [...scope.names, ...givenNames(block)].filter((name) => !name.startsWith("output."));
  if (steps.length === 0) return [...each("reference", names), ...each("function", scope.schemas.functions)];
  const [first, second] = steps;
  if (first === "module" && steps.length === 2) return each("reference", scope.ofModule(second, "output"));
  const hasMode = first === "data" || first === "ephemeral";
  if (hasMode && steps.length > 2) return attributesOf(scope.schemaOf(first, second), steps.slice(3));
  if (first === "self")
    return attributesOf(scope.schemaOf("resource", ancestors(block).at(-1)?.labels[0]), steps.slice(1));
  if (!hasMode && steps.length > 1) return attributesOf(scope.schemaOf("resource", first), steps.slice(2));
  return each("reference", after(`${steps.join(".")}.`, names));
}

/** What could be written at `cursor`. The editor narrows it down to what has been typed. */
export function suggest(text: string, cursor: number, scope: Scope): Suggestions | undefined {
  const before = text.slice(0, cursor);
  const { block: unfinished, line, open, inComment } = scan(before).ending;
  if (inComment) return undefined;
  // The whole block, as an argument may be set below the cursor.
  const block = (unfinished && scan(text).blocks.find(({ start }) => start === unfinished.start)) ?? unfinished;
  const [, path, word = ""] = REFERENCE.exec(before.slice(-LONGEST_REFERENCE))!;
  const found = (options: readonly Suggestion[]): Suggestions => ({ from: cursor - word.length, options });
  const first = line[0] ? text.slice(line[0].start, line[0].end) : "";

  if (line.length === 0 || (line.length === 1 && word)) return found(inBody(block, scope));
  if (line[1]?.type === "open-quote" && open.length > 0 && line.length <= 3) return found(inLabel(first, block, scope));
  if (line[1]?.type !== "=" || open.at(-1) === "open-quote" || open.at(-1) === "open-heredoc") return undefined;
  if (block?.type === "variable") return first === "type" ? found(each("type", TYPES)) : undefined;
  return found(inExpression(path?.replace(/\[.*?\]/g, "").split(".") ?? [], block, scope));
}
