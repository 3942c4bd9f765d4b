import { scan, type ScannedBlock } from "./scan";

/** What one file declares. It holds names alone, so it has no secret. */
export type Outline = Readonly<{
  /** As they are referred to: "var.size", "docker_container.web", "data.docker_image.base". Also "output.url". */
  names: readonly string[];
  /** Each module call's name and source. */
  calls: readonly (readonly [name: string, source: string])[];
}>;

type Declaration = Pick<ScannedBlock, "type" | "labels" | "arguments">;

function namesOf({ type, labels, arguments: given }: Declaration): string[] {
  if (type === "locals") return Array.from(given.keys(), (name) => `local.${name}`);
  if (type === "resource") return labels.length === 2 ? [labels.join(".")] : [];
  const isNamed = ["variable", "module", "output", "data", "ephemeral"].includes(type) && labels.length > 0;
  return isNamed ? [[type === "variable" ? "var" : type, ...labels].join(".")] : [];
}

const membersOf = (json: unknown): [string, unknown][] =>
  Array.isArray(json) ? json.flatMap(membersOf) : json && typeof json === "object" ? Object.entries(json) : [];

const LABEL_COUNTS = new Map(Object.entries({ resource: 2, data: 2, ephemeral: 2, locals: 0 }));

function jsonBlocks(type: string, json: unknown, labels: readonly string[] = []): Declaration[] {
  if (labels.length < (LABEL_COUNTS.get(type) ?? 1))
    return membersOf(json).flatMap(([label, inner]) => jsonBlocks(type, inner, [...labels, label]));
  return [{ type, labels, arguments: new Map(membersOf(json).map(([name, value]) => [name, String(value)])) }];
}

function declarations(path: string, text: string): readonly Declaration[] {
  if (!path.endsWith(".json")) return scan(text).blocks.filter(({ parent }) => !parent || parent.type === "check");
  try {
    return membersOf(JSON.parse(text)).flatMap(([type, json]) => jsonBlocks(type, json));
  } catch {
    return [];
  }
}

export function outline(path: string, text: string): Outline {
  const found = declarations(path, text);
  return {
    names: found.flatMap(namesOf),
    calls: found.flatMap(({ type, labels, arguments: given }) => {
      const source = type === "module" && given.get("source");
      // Any other source may hold a login.
      return source && source.startsWith(".") ? [[labels[0], source] as const] : [];
    }),
  };
}
