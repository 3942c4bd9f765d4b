import { isUtf8 } from "node:buffer";
import type { Expression } from "@/lib/hcl/ast";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { parseJsonFile } from "@/lib/hcl/json";
import { parseFile } from "@/lib/hcl/parser";
import type { SourceFile, Span } from "@/lib/hcl/source";
import { refuse } from "@/lib/server/errors";
import type { FileSet } from "./collector";
import { isConfiguration, isTemplate, isVariableFile } from "./rules";

const PLACEHOLDER = /\(sensitive default of ([^\s)]+)\s*\)/g;
const MAX_SHOWN_BYTES = 1024 * 1024;

export type Source = Readonly<{ text: string } | { /** Why it is not shown. */ withheld: string }>;

type Declaration = Readonly<{ name: string; default?: Expression; sensitive?: Expression }>;

const membersOf = (json?: Expression): [string, Expression][] => {
  if (json?.kind === "tuple") return json.items.flatMap(membersOf);
  return json?.kind === "object"
    ? json.entries.map(({ key, value }) => [key.kind === "literal" ? String(key.value) : "", value])
    : [];
};

function declarations(file: SourceFile): Declaration[] {
  if (file.name.endsWith(".json")) {
    const blocks = membersOf(parseJsonFile(file, { templates: false })).filter(([type]) => type === "variable");
    return blocks
      .flatMap(([, named]) => membersOf(named))
      .map(([name, body]) => ({ ...Object.fromEntries(membersOf(body)), name }));
  }
  return parseFile(file)
    .blocks.filter(({ type }) => type === "variable")
    .map(({ labels, body: { attributes } }) => ({
      name: labels[0]?.text,
      default: attributes.get("default")?.value,
      sensitive: attributes.get("sensitive")?.value,
    }));
}

export const isOverride = (path: string): boolean => isConfiguration(path) && /(^|[/_])override\.[^/]+$/.test(path);

const isSensitive = ({ sensitive: flag }: Declaration): boolean =>
  !!flag && !(flag.kind === "literal" && flag.value === false);

/** The defaults of sensitive variables, last first. An override file's may belong to one, so they all count. */
function secretDefaults(file: SourceFile, overridden: readonly string[]): [name: string, span: Span][] {
  return declarations(file)
    .filter((declaration) => isOverride(file.name) || isSensitive(declaration) || overridden.includes(declaration.name))
    .flatMap(({ name, default: value }): [string, Span][] => (value ? [[name, value.span]] : []))
    .reverse();
}

/** Their defaults are in other files, which cannot tell that they are secret. */
export const madeSensitiveByOverrides = (files: FileSet): string[] =>
  [...files]
    .filter(([path]) => isOverride(path))
    .flatMap(([path, { content }]) => unlessMalformed(() => declarations(decode(path, content))) ?? [])
    .filter(isSensitive)
    .map(({ name }) => name);

/** Not valid HCL, so a masked file can never be planned by mistake. It keeps the lines below it where they were. */
const placeholder = (name: string, secret: string): string =>
  `(sensitive default of ${name}${"\n".repeat(secret.split("\n").length - 1)})`;

export function unlessMalformed<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DiagnosticError) return undefined;
    throw error;
  }
}

const decode = (name: string, content: Buffer): SourceFile => ({ name, text: new TextDecoder().decode(content) });

/** Puts the secrets of `original` back into an edited copy of its masked text, as long as they stay masked there. */
export function restoreSecrets(
  path: string,
  edited: Buffer,
  original: Buffer,
  overridden: readonly string[] = [],
): Buffer {
  if (!isConfiguration(path)) return edited;
  const defaults = new Map(
    unlessMalformed(() => declarations(decode(path, original)))?.map(({ name, default: value }) => [name, value?.span]),
  );
  const names: string[] = [];
  const restore = (placeholder: string, name: string): string => {
    const span = defaults.get(name);
    if (!span) return placeholder;
    names.push(name);
    return span.file.text.slice(span.start, span.end);
  };
  const restored = Buffer.from(String(edited).replace(PLACEHOLDER, restore));

  const shown = maskSource(path, restored, "viewer", overridden);
  const bared =
    "text" in shown &&
    names.find((name) => !Array.from(shown.text.matchAll(PLACEHOLDER), ([, masked]) => masked).includes(name));
  if (bared)
    refuse(
      "invalid",
      `The default of ${bared} in ${path} is a secret. Keep the variable's name and sensitive = true, or type a new default.`,
    );
  return restored;
}

const isState = (path: string): boolean => /\.tfstate([./]|$)/.test(path);
export const holdsOnlyValues = (path: string): boolean => isState(path) || isVariableFile(path);

/** A file as a page or a download may have it. Planners see a file that does not parse as it is, since they must mend it. */
export function maskSource(
  path: string,
  content: Buffer,
  reader: "viewer" | "planner",
  overridden: readonly string[] = [],
): Source {
  if (isState(path)) return { withheld: "A state file holds secrets, and is never shown." };
  if (!isUtf8(content)) return { withheld: "This file is not UTF-8 text." };
  if (content.length > MAX_SHOWN_BYTES) return { withheld: "This file is over 1 MB, too large to show." };

  const file = decode(path, content);
  const forPlanners =
    reader === "planner" ? { text: file.text } : { withheld: "This file may hold secrets, so only planners see it." };
  if (isVariableFile(path)) {
    const parses = unlessMalformed(() =>
      path.endsWith(".json") ? parseJsonFile(file, { templates: false }) : parseFile(file),
    );
    return parses ? { withheld: "This file may hold secrets. Its values are shown as variables." } : forPlanners;
  }
  if (!isConfiguration(path)) return isTemplate(path) ? { text: file.text } : forPlanners;

  const secrets = unlessMalformed(() => secretDefaults(file, overridden));
  if (!secrets)
    return /sensitive|override/.test(path + file.text) || overridden.length > 0 ? forPlanners : { text: file.text };
  return {
    text: secrets.reduce(
      (text, [name, { start, end }]) =>
        text.slice(0, start) + placeholder(name, text.slice(start, end)) + text.slice(end),
      file.text,
    ),
  };
}
