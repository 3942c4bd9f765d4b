import { posix } from "node:path";
import { jsonBody } from "@/lib/config/blocks/json-body";
import type { Body } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { parseJsonFile } from "@/lib/hcl/json";
import { parseFile } from "@/lib/hcl/parser";
import type { SourceFile } from "@/lib/hcl/source";
import { sourceFile } from "@/lib/hcl/text";
import type { Files } from "@/lib/language/files";
import { compareStrings } from "@/lib/values/text";
import { isOverridePath } from "./file-kinds";

/** Turns the plain Error of a file that cannot be opened into a diagnostic. */
export function opened<Result>(summary: string, open: () => Result): Result {
  try {
    return open();
  } catch (thrown) {
    fail(undefined, summary, (thrown as Error).message);
  }
}

/** In name order, without hidden files. An editor's backups have other endings. */
export function configurationFiles(files: Files, directory: string): string[] {
  const names = new Set(opened("Unreadable module directory", () => files.list(directory)));
  const hasTofuTwin = (name: string): boolean =>
    /\.tf(\.json)?$/.test(name) && names.has(name.replace(/\.tf(?=(\.json)?$)/, ".tofu"));
  return [...names]
    .filter((name) => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name) && !hasTofuTwin(name))
    .sort(compareStrings)
    .map((name) => posix.join(directory, name))
    .filter((path) => opened("Failed to read file", () => files.stat(path))?.kind !== "directory");
}

export const isOverride = ({ name }: SourceFile): boolean => isOverridePath(name);

export const readSource = (files: Files, path: string, summary = "Failed to read file"): SourceFile =>
  sourceFile(
    path,
    opened(summary, () => files.read(path)),
  );

export function parseSource(file: SourceFile): Body {
  if (!file.name.endsWith(".json")) return parseFile(file);
  const root = parseJsonFile(file, { templates: false });
  if (root.kind === "object" || root.kind === "tuple") return jsonBody(root);
  fail(root.span, "Root value must be object", "This file must hold one JSON object.");
}
