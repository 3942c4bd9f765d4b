import { graphemes } from "@/lib/hcl/graphemes";
import { checkLimit } from "@/lib/hcl/limits";
import { bounds, notNull, refined } from "@/lib/language/unknowns";
import { isKnown } from "@/lib/values/compare";
import { compareStrings } from "@/lib/values/text";
import { t } from "@/lib/values/type";
import { type TerraformFunction, fn, failFunction, rest } from "./define";
import { integer, strings, valueOf } from "./parameters";
import { replaceMatches } from "./regex";

export const onText = (change: (text: string) => string): TerraformFunction =>
  fn({ str: t.string }, t.string, ({ str }) => change(str));

/** One character for one, with no regard to its neighbours: "ß" has no capital, and "Σ" has one small form. */
function upper(character: string): string {
  const changed = character.toUpperCase();
  return changed.length === character.length ? changed : character;
}

const lower = (character: string): string => String.fromCodePoint(character.toLowerCase().codePointAt(0)!);

function trim(text: string, isCut: (character: string) => boolean): string {
  const characters = [...text];
  const isKept = (character: string): boolean => !isCut(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join("");
}

function joined(parts: readonly string[], separator: string): string {
  checkLimit("characters", parts.length * separator.length);
  return parts.join(separator);
}

export const stringFunctions = {
  chomp: onText((text) => text.replace(/(?<![\r\n])[\r\n]+$/, "")),
  lower: onText((text) =>
    text.replace(/[A-Z]+|[^\0-\x7f]/gu, (found) => (found < "\x80" ? found.toLowerCase() : lower(found))),
  ),
  upper: onText((text) => text.replace(/[a-z]+|[^\0-\x7f]/gu, upper)),
  title: onText((text) => text.replace(/(?<=^|[^\w\x80-\u{10ffff}]|\p{White_Space})./gu, upper)),
  strrev: onText((text) => graphemes(text).reverse().join("")),
  trimspace: onText((text) => trim(text, (character) => /\p{White_Space}/u.test(character))),
  trim: fn({ str: t.string, cutset: t.string }, t.string, ({ str, cutset }) =>
    trim(str, (character) => cutset.includes(character)),
  ),
  trimprefix: fn({ str: t.string, prefix: t.string }, t.string, ({ str, prefix }) =>
    str.startsWith(prefix) ? str.slice(prefix.length) : str,
  ),
  trimsuffix: fn({ str: t.string, suffix: t.string }, t.string, ({ str, suffix }) =>
    str.endsWith(suffix) ? str.slice(0, str.length - suffix.length) : str,
  ),
  strcontains: fn({ str: t.string, substr: t.string }, t.bool, ({ str, substr }) => str.includes(substr), {
    nullable: true,
  }),
  endswith: fn({ str: t.string, suffix: t.string }, t.bool, ({ str, suffix }) => str.endsWith(suffix)),
  startswith: fn(
    { str: valueOf(t.string), prefix: valueOf(t.string) },
    t.bool,
    ({ str, prefix }) => {
      if (prefix.kind !== "string") return notNull(t.bool);
      if (str.kind === "string") return str.value.startsWith(prefix.value);
      const known = (str.kind === "unknown" && str.facts?.prefix) || "";
      return known.length >= prefix.value.length ? known.startsWith(prefix.value) : notNull(t.bool);
    },
    { unknowns: "any" },
  ),
  indent: fn({ spaces: integer("call"), str: t.string }, t.string, ({ spaces, str }) => {
    if (spaces < 0) failFunction("the number of spaces is negative");
    checkLimit("characters", spaces);
    return joined(str.split("\n"), `\n${" ".repeat(spaces)}`);
  }),
  join: fn({ separator: t.string, lists: rest(strings("argument")) }, t.string, ({ separator, lists }) =>
    lists.length === 0 ? failFunction("a list to join is required") : joined(lists.flat(), separator),
  ),
  split: fn({ separator: t.string, str: t.string }, t.list(t.string), ({ separator, str }) => {
    if (separator === "") checkLimit("elements", str.length);
    return separator === "" ? [...str] : str.split(separator);
  }),
  sort: fn(
    { list: valueOf(t.list(t.string)) },
    t.list(t.string),
    ({ list }) =>
      isKnown(list)
        ? strings("call").read(list, 0).sort(compareStrings)
        : refined(list.type, { notNull: true, ...bounds(list) }),
    { unknowns: "any" },
  ),
  substr: fn({ str: t.string, offset: integer("call"), length: integer("call") }, t.string, ({ str, offset, length }) =>
    graphemes(str)
      .slice(offset)
      .slice(0, length < 0 || (length === 0 && offset < 0) ? undefined : length)
      .join(""),
  ),
  replace: fn({ str: t.string, substr: t.string, replace: t.string }, t.string, ({ str, substr, replace }) => {
    if (/^\/[^]*\/$/.test(substr)) return replaceMatches(substr.slice(1, -1), str, replace);
    return joined(substr === "" ? ["", ...str, ""] : str.split(substr), replace);
  }),
};
