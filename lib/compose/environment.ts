import { posix } from "node:path";
import type { Entry } from "./entry";
import { readEnvFile } from "./env-file";
import { type Body, list, object } from "./hcl";
import type { Project } from "./load";
import { labelBlock } from "./resources";
import { HOLE, looksSecret } from "./variables";

/** A name's text, and the entry that gave it. */
type Assignments = Map<string, readonly [string, Entry]>;

function readFiles(project: Project, files: Entry | undefined, own?: Entry): Assignments {
  const found: Assignments = new Map();
  for (const entry of files?.items() ?? []) {
    const named = entry.isMapping ? entry.need("path") : entry;
    if (HOLE.test(named.text()))
      named.warn("Variable replaced by its value", "is read now, so its name is no longer a variable");
    const path = posix.resolve(entry.node.folder, named.current());
    const isOptional = entry.isMapping && entry.get("required")?.isOn() === false;
    const isRaw = entry.isMapping && entry.get("format")?.settled() === "raw";
    if (isOptional && !project.options.source.read(path)) continue;
    const outer = new Map([
      ...Array.from(found, ([name, [value]]) => [name, value] as const),
      ...(own?.entries() ?? []).flatMap(([name, value]) =>
        value.node.isInherited ? [] : [[name, project.variables.assign(name, value.text())] as const],
      ),
      ...project.settingsAt(entry.node),
    ]);
    for (const [name, value] of readEnvFile(project.read(path, entry.node.span), outer, project, isRaw))
      found.set(name, [value, entry]);
  }
  return found;
}

/** In a URL, or in a connection string. */
const WRITTEN_PASSWORD = /(?<=:\/\/[^\s/:@]*:)[^\s/@]+(?=@)|(?<=\b(?:password|pwd)=)[^\s;&]+/giu;

/** A likely secret that is written out moves to a sensitive variable, and a variable that stands for one is marked. */
export function guarded({ variables }: Project, name: string, entry: Entry): string {
  const text = entry.text();
  if (!text || HOLE.test(name)) return text;
  if (!HOLE.test(text)) return looksSecret(name, text) ? variables.lift(name, text, entry.node.span) : text;
  if (looksSecret(name, text.length === 2 ? entry.current() : "")) variables.markSecret(text);
  return text.replace(WRITTEN_PASSWORD, (password) =>
    HOLE.test(password) ? password : variables.lift(`${name}_PASSWORD`, password, entry.node.span),
  );
}

export function envOf(project: Project, service: Entry): string | undefined {
  const { variables } = project;
  const own = service.get("environment");
  const all = readFiles(project, service.get("env_file"), own);
  const overridden = new Map(own?.entries());
  for (const [name, [value, entry]] of all)
    if (!overridden.has(name)) all.set(name, [variables.lift(name, value, entry.node.span), entry]);
  for (const [name, entry] of overridden) all.set(name, [guarded(project, name, entry), entry]);
  let hasOptional = false;
  const items = Array.from(all, ([name, [text, entry]]) => {
    const variable = entry.node.isInherited && variables.nullable(text);
    if (!variable) return entry.string(`${name}=${text}`);
    hasOptional = true;
    return `${variable} == null ? "" : ${entry.string(`${name}=${variables.computed(variable, "")}`)}`;
  });
  const written = items.length > 1 ? `[\n${items.join(",\n")},\n]` : list(items);
  return hasOptional ? `compact(${written})` : written;
}

export function buildArgsOf(project: Project, args: Entry | undefined): string | undefined {
  let hasOptional = false;
  const written = object(
    (args?.entries() ?? []).map(([name, entry]) => {
      const variable = entry.node.isInherited && project.variables.nullable(entry.text());
      hasOptional ||= !!variable;
      return [entry.string(name), variable || entry.string(guarded(project, name, entry))];
    }),
  );
  return hasOptional ? `{ for name, value in ${written} : name => value if value != null }` : written;
}

export function labelsOf(project: Project, service: Entry): Body {
  const all = readFiles(project, service.get("label_file"));
  for (const [name, entry] of service.get("labels")?.entries() ?? []) all.set(name, [entry.text(), entry]);
  return Array.from(all, ([name, [text, entry]]) => labelBlock(entry.string(name), entry.string(text)));
}
