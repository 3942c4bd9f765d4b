import { unicodeEscape } from "@/lib/values/text";

/** Arguments and blocks, as text. What is not a string is left out. */
export type Body = readonly (string | false | undefined | Body)[];

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };

/** Text as it stands between the quotes of a template, with nothing in it that HCL would evaluate. */
export const escaped = (text: string): string =>
  text
    .replace(/["\\\p{C}\p{Zl}\p{Zp}]/gu, (character) => ESCAPES[character] ?? unicodeEscape(character))
    .replace(/([$%])\{/g, "$1$1{");

export const literal = (text: string): string => `"${escaped(text)}"`;

export const argument = (name: string, value: string | undefined): string | undefined =>
  value === undefined ? undefined : `${name} = ${value}`;

const itemsOf = (body: Body): string[] =>
  body.flatMap((item) => (typeof item === "object" ? itemsOf(item) : item || []));

/** Blank lines part the items, where one of them takes several lines. */
export function block(header: string, body: Body): string {
  const items = itemsOf(body);
  const isApart = (index: number): boolean => index > 0 && (items[index] + items[index - 1]).includes("\n");
  return `${header} {${items.map((item, index) => (isApart(index) ? "\n\n" : "\n") + item).join("")}${items.length ? "\n" : ""}}`;
}

export const blockIfAny = (header: string, body: Body): string | undefined =>
  itemsOf(body).length > 0 ? block(header, body) : undefined;

export function list(items: readonly string[]): string | undefined {
  if (items.length === 0) return undefined;
  const line = items.join(", ");
  return line.length <= 72 ? `[${line}]` : `[\n${items.join(",\n")},\n]`;
}

/** Keys and values are expressions. */
export function object(entries: readonly (readonly [string, string])[]): string | undefined {
  const key = (text: string): string =>
    /^"(?!(for|null|true|false)")([a-z_][\w-]*)"$/i.exec(text)?.[2] ?? (text.startsWith('"') ? text : `(${text})`);
  return entries.length ? `{\n${entries.map(([name, value]) => `${key(name)} = ${value}`).join("\n")}\n}` : undefined;
}

/** Gives out identifiers, each of them once. */
export class Identifiers {
  private readonly taken: Set<string>;

  constructor(reserved: readonly string[] = []) {
    this.taken = new Set(reserved);
  }

  take(wanted: string): string {
    const base = wanted.replace(/\W/g, "_").replace(/^(?=\d|$)/, "_");
    let name = base;
    for (let number = 2; this.taken.has(name); number++) name = `${base}_${number}`;
    this.taken.add(name);
    return name;
  }
}
