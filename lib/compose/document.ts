import { isAlias, isMap, isScalar, isSeq, type Node as YamlNode, parseDocument, type Scalar, visit } from "yaml";
import { fail } from "@/lib/hcl/diagnostic";
import type { SourceFile, Span } from "@/lib/hcl/source";
import { HOLE } from "./variables";

/** A piece of a Compose file. Every scalar is text. */
export type Node = Readonly<{
  value: string | null | readonly Node[] | Mapping;
  /** Of its key, if it has one. */
  span: Span;
  /** What its relative paths start from. */
  folder: string;
  tag?: "!reset" | "!override";
  isNumber?: boolean;
  /** Named with no value, so it is set only if the variable of that name is. */
  isInherited?: boolean;
}>;
export type Mapping = ReadonlyMap<string, Node>;

export const isMapping = (value: Node["value"] | undefined): value is Mapping => value instanceof Map;
export const isList = (value: Node["value"] | undefined): value is readonly Node[] => Array.isArray(value);
export const childOf = (node: Node | undefined, key: string): Node | undefined =>
  isMapping(node?.value) ? node.value.get(key) : undefined;

const [MAX_NODES, MAX_DEPTH, MAX_CHARACTERS] = [100_000, 64, 4 << 20];

/** Compose's YAML library still reads `0440` as octal and `1_000` as a number, as YAML 1.1 did. */
function scalarOf({ value, source = "", type, tag }: Scalar): Pick<Node, "value" | "isNumber"> {
  if (value === null) return { value };
  if (type === "PLAIN" && !tag && /^(0[0-7]+|[1-9][\d_]*)$/.test(source))
    return { value: String(BigInt(source.replaceAll("_", "").replace(/^0/, "0o"))), isNumber: true };
  return { value: typeof value === "object" ? source : String(value), isNumber: typeof value === "number" };
}

/** Parses a file, with its aliases and `<<` keys resolved, and each value passed through `expand`. */
export function readDocument(file: SourceFile, folder: string, expand: (text: string, span: Span) => string): Node {
  const spanAt = (start = 0, end = start): Span => ({ file, start, end });
  const document = parseDocument(file.text, { prettyErrors: false, uniqueKeys: false });
  const [problem] = document.errors;
  if (problem) {
    const messages: Record<string, string> = {
      TAB_AS_INDENT: "YAML is indented with spaces, and this line has a tab",
      MULTIPLE_DOCS: "Put each YAML document in a file of its own, and name the files in order",
    };
    fail(spanAt(...problem.pos), "Invalid YAML", `${messages[problem.code] ?? problem.message}.`);
  }

  const [anchors, targets] = [new Map<string, YamlNode>(), new Map<unknown, YamlNode | undefined>()];
  visit(document, {
    Node(_key, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });

  let [count, characters] = [0, 0];
  function read(source: unknown, span: Span, depth: number): Node {
    if (isScalar(source)) characters += source.source?.length ?? 0;
    if (++count > MAX_NODES || characters > MAX_CHARACTERS || depth > MAX_DEPTH)
      fail(
        span,
        "The file is too large",
        `With its aliases written out, it may have ${MAX_NODES} values, ${MAX_DEPTH} deep, of 4 MB in all.`,
      );
    if (isAlias(source)) {
      const target =
        targets.get(source) ?? fail(span, "Invalid YAML", `No anchor &${source.source} comes before this.`);
      return read(target, span, depth + 1);
    }
    const given = (source as YamlNode | null)?.tag;
    const base = { span, folder, tag: given === "!reset" || given === "!override" ? given : undefined } as const;
    const spanOf = (node: unknown): Span => spanAt(...((node as YamlNode | null)?.range?.slice(0, 2) ?? [span.start]));
    const checked = (text: string): string =>
      HOLE.test(text) ? fail(span, "Unsupported character", "Characters from U+100000 on cannot be converted.") : text;
    if (isSeq(source)) return { ...base, value: source.items.map((item) => read(item, spanOf(item), depth + 1)) };
    if (isScalar(source)) {
      const { value, isNumber } = scalarOf(source);
      return { ...base, isNumber, value: typeof value === "string" ? expand(checked(value), span) : null };
    }
    if (!isMap(source)) return { ...base, value: null };

    const [value, own] = [new Map<string, Node>(), new Set<string>()];
    for (const pair of source.items) {
      const [key, at] = [isAlias(pair.key) ? targets.get(pair.key) : pair.key, spanOf(pair.key)];
      const name = isScalar(key) ? checked(key.source ?? "") : fail(at, "Invalid YAML", "A key must be text.");
      if (depth === 0 && name.startsWith("x-")) continue;
      const node = read(pair.value, at, depth + 1);
      if (name !== "<<") {
        if (own.has(name)) fail(at, "Invalid YAML", `The key ${name} is there twice.`);
        own.add(name);
        value.set(name, node);
        continue;
      }
      for (const { value: merged } of isList(node.value) ? node.value : [node]) {
        if (!isMapping(merged)) fail(at, "Invalid YAML", "<< takes a mapping, or a list of them.");
        for (const [inherited, child] of merged) if (!value.has(inherited)) value.set(inherited, child);
      }
    }
    return { ...base, value };
  }
  return read(document.contents, spanAt(), 0);
}
