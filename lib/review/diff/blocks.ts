import { isConfiguration } from "@/lib/config/load/file-kinds";
import type { Block } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { parseFile } from "@/lib/hcl/parser";
import { positionAt, type Span } from "@/lib/hcl/source";
import { PLACEHOLDER } from "@/lib/secrets/source/masking";

/** A declaration's first and last line, and its address inside its module. */
export type BlockLines = Readonly<{ name: string; from: number; to: number }>;

const PREFIXES = new Map([
  ["resource", ""],
  ["data", "data."],
  ["ephemeral", "ephemeral."],
  ["variable", "var."],
  ["output", "output."],
  ["module", "module."],
]);

function declaredBy({ type, labels, body, span }: Block): [name: string, span: Span][] {
  if (type === "locals") return Array.from(body.attributes.values(), ({ name, span }) => [`local.${name}`, span]);
  return PREFIXES.has(type) ? [[PREFIXES.get(type) + labels.map(({ text }) => text).join("."), span]] : [];
}

/** Takes a file's masked text. One that is not valid HCL has no blocks. */
export function blocksIn(path: string, masked: string): BlockLines[] {
  if (!isConfiguration(path) || path.endsWith(".json")) return [];
  const file = { name: path, text: masked.replace(PLACEHOLDER, (found) => `(null${found.replace(/[^\n]/g, "")})`) };
  return (unlessInvalid(() => parseFile(file).blocks) ?? [])
    .flatMap(declaredBy)
    .map(([name, { start, end }]) => ({ name, from: positionAt(file, start).line, to: positionAt(file, end).line }));
}
