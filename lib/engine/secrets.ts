import { sameValue } from "@/lib/values/compare";
import { containsSensitive, sensitive } from "@/lib/values/flags";
import { stringifyJson, toJson } from "@/lib/values/json";
import { valueAt } from "@/lib/values/path";
import { type Path, type Value, children, mapChildren } from "@/lib/values/value";
import { type BlockSchema, innerSchema, mapBlocks, own } from "./schema";

const secretive = new WeakMap<BlockSchema, boolean>();

function hasSecrets(schema: BlockSchema): boolean {
  const answer =
    secretive.get(schema) ??
    (Object.values(schema.attributes).some(({ sensitive, nested }) => sensitive || (nested && hasSecrets(nested))) ||
      Object.values(schema.blocks ?? {}).some(hasSecrets));
  secretive.set(schema, answer);
  return answer;
}

/** Flags the attributes that the provider calls sensitive. */
export function withSchemaFlags(schema: BlockSchema, value: Value): Value {
  if (!hasSecrets(schema)) return value;
  return mapChildren(value, (child, name) => {
    if (own(schema.attributes, String(name))?.sensitive) return sensitive(child);
    const nested = innerSchema(schema, String(name));
    return nested ? mapBlocks(nested, child, (block) => withSchemaFlags(nested, block)) : child;
  });
}

/** Providers see no flags, so what they return takes its flags from what they were given. */
export function inheritFlags(value: Value, from: Value): Value {
  if (!containsSensitive(from)) return value;
  if (from.sensitive || (value.kind !== from.kind && value.kind !== "null")) return sensitive(value);
  return mapChildren(value, (child, step) => {
    if (from.kind !== "set") return inheritFlags(child, valueAt(from, [step]) ?? child);
    // An element with no twin may be a secret one that the provider has filled in.
    const twin = from.items.find((item) => sameValue(item, child));
    return twin ? inheritFlags(child, twin) : from.items.filter(containsSensitive).reduce(inheritFlags, child);
  });
}

/** As a state record lists them: Terraform's paths, and within a set those of the elements too. */
export function recordedPaths(value: Value): Path[] {
  if (value.sensitive) return [[]];
  if (!containsSensitive(value)) return [];
  const steps = "items" in value ? [...value.items.entries()] : "entries" in value ? [...value.entries] : [];
  const inner = steps.flatMap(([step, child]) => recordedPaths(child).map((path) => [step, ...path]));
  return value.kind === "set" ? [[], ...inner] : inner;
}

function secretTexts(value: Value, isSecret = false): string[] {
  const secret = isSecret || value.sensitive || value.ephemeral;
  if (value.kind === "string" || value.kind === "number") return secret ? [String(toJson(value))] : [];
  return children(value).flatMap((child) => secretTexts(child, secret));
}

/** A log may hold only some lines of a key, or end them otherwise. */
const longLines = (secret: string): string[] =>
  secret.includes("\n")
    ? secret
        .split("\n")
        .map((line) => line.trim())
        .filter((line) => line.length >= 8)
    : [];

/** As it is, inside JSON as JavaScript and Go write it, and inside a URL. */
const spellings = (secret: string): string[] => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  stringifyJson(secret).slice(1, -1),
  new URLSearchParams({ "": secret }).toString().slice(1),
];

/** Hides each sensitive string or number of `values` in a text that came from outside the engine. */
export function mask(text: string, values: readonly Value[]): string {
  const secrets = values
    .flatMap((value) => secretTexts(value))
    .flatMap((secret) => [...spellings(secret), ...longLines(secret)])
    .filter((secret) => secret !== "" && text.includes(secret))
    .sort((a, b) => b.length - a.length);
  if (secrets.length === 0) return text;
  const escaped = secrets.map((secret) => secret.replace(/[^\w]/g, "\\$&"));
  return text.replace(new RegExp(escaped.join("|"), "g"), "(sensitive value)");
}
