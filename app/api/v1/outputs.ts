import { hashesIn, type Redacted } from "@/lib/secrets/redacted";
import { type Json, parseJson, stringifyJson } from "@/lib/values/json";

function masked(value: Redacted): Json {
  if ("items" in value) return value.items.map(masked);
  if ("entries" in value) return Object.fromEntries(value.entries.map(([name, entry]) => [name, masked(entry)]));
  if ("text" in value) return value.kind === "string" ? value.text : parseJson(value.text);
  return null;
}

const holdsSecret = (value: Redacted): boolean => hashesIn(value).length > 0;

/** Shaped as `terraform output -json` is, and as text so that a big number keeps its digits. */
export const outputsJson = (outputs: readonly (readonly [string, Redacted])[]): string =>
  stringifyJson(
    Object.fromEntries(outputs.map(([name, value]) => [name, { sensitive: holdsSecret(value), value: masked(value) }])),
  );
