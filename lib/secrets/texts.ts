// Which texts a scrubber looks for. They are read off the values' flags, so no one keeps a list.
import { formatNumber } from "@/lib/values/number";
import { children } from "@/lib/values/parts";
import type { Flags, Value } from "@/lib/values/value";
import { scrubber, type Scrubber, SHORTEST_STRAY } from "./scrubber";

export const scalarText = (value: Value): string | undefined =>
  value.kind === "string" ? value.value : value.kind === "number" ? formatNumber(value.value) : undefined;

/** The strings and numbers that bear a flag, or lie within a value that does. */
function flaggedTexts(value: Value, isFlagged: (flags: Flags) => unknown, inherited = false): string[] {
  const flagged = inherited || !!isFlagged(value);
  const text = scalarText(value);
  if (text !== undefined) return flagged ? [text] : [];
  return children(value).flatMap((child) => flaggedTexts(child, isFlagged, flagged));
}

export const allTexts = (value: Value): string[] => flaggedTexts(value, () => true);
export const sensitiveTexts = (value: Value): string[] => flaggedTexts(value, ({ sensitive }) => sensitive);

/** With the keys of a concealed map, which were made from a secret. */
export function concealedTexts(value: Value): string[] {
  if (!value.concealed) return children(value).flatMap(concealedTexts);
  const keysIn = (part: Value): string[] =>
    part.kind === "map" ? [...part.entries.keys()] : children(part).flatMap(keysIn);
  return [...allTexts(value), ...keysIn(value)];
}

/** An object's secrets, to look for in any log. A remote state has dropped Terraform's flag, so what is concealed in it counts. */
export const objectSecrets = (type: string, value: Value): string[] =>
  type === "terraform_remote_state" ? concealedTexts(value) : sensitiveTexts(value);

export function openTexts(value: Value): string[] {
  if (value.concealed || value.sensitive) return [];
  const text = scalarText(value);
  return text === undefined ? children(value).flatMap(openTexts) : [text];
}

/** A program prints the value of `NAME=value` without its name, and may take the password out of a URL. */
export const partsOf = (text: string): string[] =>
  [text.replace(/^-*[A-Za-z_][\w.-]*=/, ""), text.match(/:\/\/[^\s/:@]{0,200}:([^\s/]{1,200})@/)?.[1] ?? ""].filter(
    ({ length }) => length >= SHORTEST_STRAY,
  );

/** What whoever was given `values` may repeat: their secrets, and any of the `known` ones that those are made of. */
export function secretsGiven(values: readonly Value[], known: Iterable<string>): string[] {
  const given = values.flatMap(concealedTexts).flatMap((text) => [text, ...partsOf(text)]);
  const joined = given.join("\0");
  return [...given, ...[...known].filter((secret) => secret.length >= SHORTEST_STRAY && joined.includes(secret))];
}

/** A secret that the plan shows anyway, as `postgres` in an image's name, is left: a mask there would give it away. */
function unlessShown(secrets: readonly string[], values: readonly Value[]): string[] {
  const shown = values.flatMap(openTexts).join("\0");
  return secrets.filter((secret) => secret.length < SHORTEST_STRAY || !shown.includes(secret));
}

/** What to take out of a text that was made from `values` without regard to their flags. */
export const secretsToErase = (values: readonly Value[]): string[] =>
  unlessShown([...new Set(secretsGiven(values, []))], values).filter(({ length }) => length >= SHORTEST_STRAY);

/** For what a provider says of a call that was given `values`. */
export const messageScrubber = (values: readonly Value[], known: Iterable<string>): Scrubber =>
  scrubber(unlessShown(secretsGiven(values, known), values));

/** What to take out of what a program printed. It may have learnt secrets that it was not given. */
export function logSecrets(values: readonly Value[], known: Iterable<string>): string[] {
  const strays = [...known].filter(({ length }) => length >= SHORTEST_STRAY);
  return unlessShown([...secretsGiven(values, []), ...strays], values);
}

export const logScrubber = (values: readonly Value[], known: Iterable<string>): Scrubber =>
  scrubber(logSecrets(values, known));
