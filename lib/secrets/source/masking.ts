import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { isConfiguration, isState, isTemplate, isVariableFile } from "@/lib/config/load/file-kinds";
import type { Expression } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { parseJsonFile } from "@/lib/hcl/json";
import { parseFile } from "@/lib/hcl/parser";
import type { SourceFile, Span } from "@/lib/hcl/source";
import { membersOf } from "./json-members";
import { stateCredentials } from "./state-credentials";
import type { SecretVariables } from "./variables";

export const PLACEHOLDER = /\(sensitive default of ([^\s)]+)\s*\)/g;
export const MAX_SHOWN_BYTES = 1024 * 1024;

export type Source = Readonly<{ text: string } | { /** Why it is not shown. */ withheld: string }>;

export const TOO_LARGE: Source = { withheld: "This file is over 1 MB, too large to show." };

type Declaration = Readonly<{ name: string; default?: Expression }>;

export function declarations(file: SourceFile): Declaration[] {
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
    }));
}

/** What a placeholder can stand for: a secret variable's default, or a credential of a `terraform_remote_state`. Last first. */
export const secretDefaults = (file: SourceFile, isSecret: (name: string) => boolean): [name: string, span: Span][] =>
  declarations(file)
    .flatMap(({ name, default: value }): [string, Span][] => (value && isSecret(name) ? [[name, value.span]] : []))
    .concat(stateCredentials(file))
    .sort(([, one], [, other]) => other.start - one.start);

/** Not valid HCL, so a masked file can never be planned by mistake. It keeps the lines below it where they were. */
const placeholder = (name: string, secret: string): string =>
  `(sensitive default of ${name}${"\n".repeat(secret.split("\n").length - 1)})`;

export const decode = (name: string, content: Buffer): SourceFile => ({
  name,
  text: new TextDecoder().decode(content),
});

/** A file as a page or a download may have it. Planners see a configuration that does not parse as it is, since they must mend it. */
export function maskSource(
  path: string,
  content: Buffer,
  reader: "viewer" | "planner",
  { byFolder, isPartial }: SecretVariables,
): Source {
  if (isState(path)) return { withheld: "A state file holds secrets, and is never shown." };
  if (isVariableFile(path))
    return {
      withheld: "This file may hold secrets, so it is never shown. Once it can be read, its values show as variables.",
    };
  if (!isUtf8(content)) return { withheld: "This file is not UTF-8 text." };
  if (content.length > MAX_SHOWN_BYTES) return TOO_LARGE;

  const file = decode(path, content);
  const forPlanners =
    reader === "planner" ? { text: file.text } : { withheld: "This file may hold secrets, so only planners see it." };
  if (!isConfiguration(path)) return isTemplate(path) ? { text: file.text } : forPlanners;

  const isInDoubt = isPartial && reader === "viewer";
  const names = byFolder.get(posix.dirname(path));
  const defaults = unlessInvalid(() => secretDefaults(file, (name) => isInDoubt || !!names?.has(name)));
  if (!defaults) return isPartial ? forPlanners : { text: file.text };
  return {
    text: defaults.reduce(
      (text, [name, { start, end }]) =>
        text.slice(0, start) + placeholder(name, text.slice(start, end)) + text.slice(end),
      file.text,
    ),
  };
}

const MASKED = PLACEHOLDER.source;
export const LEFT_OUT = "Its default is a secret, and is left out.";

/** Masked text as a valid configuration, whose plan asks for each default that was masked. A backend's credential is null. */
export function withoutMaskedDefaults(path: string, masked: string): string {
  const isJson = path.endsWith(".json");
  const text = isJson
    ? masked.replace(new RegExp(`"default"\\s*:\\s*${MASKED}`, "g"), `"//": "${LEFT_OUT}"`)
    : masked.replace(new RegExp(`\\bdefault\\s*=(?:\\s|/\\*.*?\\*/)*${MASKED}`, "g"), `/* ${LEFT_OUT} */`);
  const nothing = isJson ? "null" : `null /* ${LEFT_OUT} */`;
  return text.replace(PLACEHOLDER, (found, name: string) => (name.startsWith("data.") ? nothing : found));
}
