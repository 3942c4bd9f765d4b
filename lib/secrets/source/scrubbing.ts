import { type FileSet, isConfiguration, isSource } from "@/lib/config/load/file-kinds";
import type { Body, Expression, Node } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { parseJsonFile } from "@/lib/hcl/json";
import { parseFile } from "@/lib/hcl/parser";
import type { Span } from "@/lib/hcl/source";
import { sourceFile } from "@/lib/hcl/text";
import { operands } from "@/lib/language/traversals";
import { isCredential, isWord, secretMatcher } from "@/lib/secrets/matching";
import { scrubber } from "@/lib/secrets/scrubber";
import { SECRET_TEXT } from "@/lib/values/flags";

/** In a comment or a template nothing tells a secret from a name, so there only a long one is looked for. */
const SHORTEST_IN_FREE_TEXT = 12;
/** A password in any address, a token in place of a web address's user, and the keys that a module's source can carry. */
const IN_ADDRESS =
  /(?<=:\/\/[^\s/:@"]{1,200}:|https?:\/\/)[^\s/@"${}]+(?=@)|(?<=(?:[?&]|\\u0026)(?:sshkey|aws_access_key_secret|aws_access_token)=)[^\s&"\\]+/g;

type Named = Readonly<{ name: string; value: Expression }>;

const argumentsIn = ({ attributes, blocks }: Body): Named[] => [
  ...attributes.values(),
  ...blocks.flatMap(({ body }) => argumentsIn(body)),
];

const isText = (node: Expression): node is Node<"literal"> & { value: string } =>
  node.kind === "literal" && typeof node.value === "string";

/** The strings that are secrets, or hold one, or are given to a name such as `password`. */
function secretSpans({ name, value }: Named, holdsSecret: (text: string) => boolean): Span[] {
  const isSecret = (node: Expression): boolean => isText(node) && holdsSecret(node.value);
  if (isText(value))
    return isSecret(value) || (isCredential(name) && /^(?!$|.*\$\{)/.test(value.value)) ? [value.span] : [];
  if (value.kind === "number") return holdsSecret(value.text) ? [value.span] : [];
  if (value.kind === "template" && value.parts.some(isSecret)) return [value.span];
  const inner =
    value.kind === "object"
      ? value.entries.map(({ key, value }) => ({ name: isText(key) ? key.value : "", value }))
      : (value.kind === "for"
          ? [value.collection, value.value]
          : value.kind === "template"
            ? value.parts.filter((part) => !isText(part))
            : operands(value)
        ).map((value) => ({ name: "", value }));
  return inner.flatMap((part) => secretSpans(part, holdsSecret));
}

/** Undefined for a file that does not parse, as there is no telling where its secrets are. */
function withoutSecretStrings(
  path: string,
  content: Buffer,
  holdsSecret: (text: string) => boolean,
): string | undefined {
  return unlessInvalid(() => {
    const file = sourceFile(path, content);
    const all = path.endsWith(".json")
      ? [{ name: "", value: parseJsonFile(file, { templates: false }) }]
      : argumentsIn(parseFile(file));
    const spans = all.flatMap((named) => secretSpans(named, holdsSecret)).sort((one, other) => one.start - other.start);
    let [text, at] = ["", 0];
    for (const { start, end } of spans) {
      // The lines below stay where they were.
      const breaks = file.text.slice(start, end).replace(/[^\n]/g, "");
      text += file.text.slice(at, start) + (breaks ? `("${SECRET_TEXT}"${breaks})` : `"${SECRET_TEXT}"`);
      at = end;
    }
    return text + file.text.slice(at);
  });
}

/** What is kept of the configuration that comes with a plan made elsewhere, and the files that could not be read. */
export function scrubSource(files: FileSet, secrets: ReadonlySet<string>): { kept: FileSet; malformed: string[] } {
  const sources = [...files].filter(([path]) => isSource(path));
  const matches = secretMatcher(secrets);
  const lines = [...secrets].flatMap((secret) => secret.split("\n").map((line) => line.trim()));
  const inFreeText = scrubber(lines.filter((line) => line.length >= SHORTEST_IN_FREE_TEXT && !isWord(line)));
  const [kept, malformed] = [new Map<string, { content: Buffer; mode: number }>(), [] as string[]];
  for (const [path, { content, mode }] of sources) {
    const text = isConfiguration(path)
      ? withoutSecretStrings(path, content, (text) => matches(text, true))
      : String(content);
    if (text === undefined) malformed.push(path);
    else kept.set(path, { mode, content: Buffer.from(inFreeText(text).replace(IN_ADDRESS, SECRET_TEXT)) });
  }
  return { kept, malformed };
}
