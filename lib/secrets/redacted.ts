import { SECRET_TEXT } from "@/lib/values/flags";

/** A value with its secrets replaced by keyed hashes, which tell whether one changed and must never leave the server. */
export type Redacted =
  | Readonly<{ kind: "null" | "unknown" }>
  | Readonly<{ kind: "secret"; hash: string; /** For an `env` entry. */ name?: string }>
  | Readonly<{ kind: "string" | "number" | "bool"; text: string }>
  | Readonly<{ kind: "list" | "set"; items: readonly Redacted[] }>
  | Readonly<{ kind: "map" | "object"; entries: readonly (readonly [string, Redacted])[] }>;

/** Set on a value whose text is only an excerpt: where a page gets all of it, and how many characters that is. */
export type Abridged = Readonly<{ whole?: Readonly<{ url: string; length: number }> }>;

/** A value as a page shows it. The text of a string is its content, without quotes. */
export type Shown = Readonly<{ kind: "string" | "literal" | "unknown" | "secret"; text: string }> & Abridged;

export const isIdentifier = (name: string): boolean => /^[A-Za-z_][\w-]*$/.test(name);

const quote = (text: string): string => JSON.stringify(text).replace(/[$%]\{/g, (opener) => opener[0] + opener);

/** HCL for a value: on one line, or with `indent` one entry to a line. */
export function expressionText(value: Redacted, indent?: string): string {
  switch (value.kind) {
    case "null":
      return "null";
    case "unknown":
      return "(known after apply)";
    case "secret":
      return SECRET_TEXT;
    case "string":
      return quote(value.text);
    case "number":
    case "bool":
      return value.text;
    case "list":
    case "set":
      return `[${value.items.map((item) => expressionText(item, indent)).join(", ")}]`;
    default: {
      const inner = indent === undefined ? undefined : `${indent}  `;
      const entries = value.entries.map(
        ([name, entry]) => `${isIdentifier(name) ? name : quote(name)} = ${expressionText(entry, inner)}`,
      );
      if (entries.length === 0) return "{}";
      return inner
        ? `{\n${entries.map((entry) => `${inner}${entry}\n`).join("")}${indent}}`
        : `{ ${entries.join(", ")} }`;
    }
  }
}

export function show(value: Redacted): Shown {
  if (value.kind === "string") return { kind: "string", text: value.text };
  return {
    kind: value.kind === "unknown" || value.kind === "secret" ? value.kind : "literal",
    text: expressionText(value),
  };
}

export const field = (value: Redacted, name: string): Redacted | undefined =>
  "entries" in value ? value.entries.find(([key]) => key === name)?.[1] : undefined;

export const textOf = (value: Redacted | undefined): string | undefined =>
  value && "text" in value ? value.text : undefined;

export function hashesIn(value: Redacted): string[] {
  if (value.kind === "secret") return [value.hash];
  return ("items" in value ? value.items : "entries" in value ? value.entries.map(([, entry]) => entry) : []).flatMap(
    hashesIn,
  );
}
