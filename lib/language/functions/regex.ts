import type { RE2JS } from "re2js";
import { remember } from "@/lib/collections/maps";
import { checkLimit } from "@/lib/hcl/limits";
import { type Type, t } from "@/lib/values/type";
import { type Value, list, nullOf, object, string, tuple } from "@/lib/values/value";
import { fn, orFail, failFunction } from "./define";
import { library } from "./libraries";

type Match = Readonly<{ start: number; end: number; groups: readonly (string | null)[] }>;

const MOST_CACHED = 1_000;
const compiled = new Map<string, RE2JS>();

function compile(pattern: string, argument?: number): RE2JS {
  if (compiled.size >= MOST_CACHED) compiled.clear();
  return remember(compiled, pattern, () => orFail(() => library("re2js").RE2JS.compile(pattern), argument));
}

function* matches(expression: RE2JS, text: string): Generator<Match> {
  const matcher = expression.matcher(text);
  let previousEnd = -1;
  while (matcher.find()) {
    const [start, end] = [matcher.start(), matcher.end()];
    // An empty match right after another does not count.
    if (end > previousEnd)
      yield {
        start,
        end,
        groups: Array.from({ length: expression.groupCount() + 1 }, (_, group) => matcher.group(group)),
      };
    previousEnd = end;
  }
}

/** In the replacement, `$1`, `$name` and `${name}` are groups, and `$$` is a dollar sign. */
export function replaceMatches(pattern: string, text: string, replacement: string): string {
  const expression = compile(pattern);
  const named = new Map(Object.entries(expression.namedGroups()));
  let result = "";
  let position = 0;
  for (const { start, end, groups } of matches(expression, text)) {
    result += text.slice(position, start);
    result += replacement.replace(
      /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
      (_, bare?: string, braced?: string) => {
        const name = bare ?? braced;
        return name === undefined
          ? "$"
          : (groups[/^(0|[1-9]\d*)$/.test(name) ? Number(name) : (named.get(name) ?? -1)] ?? "");
      },
    );
    checkLimit("characters", result.length);
    position = end;
  }
  return result + text.slice(position);
}

/** The whole match if the pattern has no groups, else a tuple or an object of them. */
function captures(expression: RE2JS, groups: Match["groups"] = []): Value {
  const capture = (group: number): Value =>
    typeof groups[group] === "string" ? string(groups[group]) : nullOf(t.string);
  const named = Object.entries(expression.namedGroups());
  const count = expression.groupCount();
  if (count === 0) return capture(0);
  if (named.length === 0) return tuple(Array.from({ length: count }, (_, group) => capture(group + 1)));
  if (named.length < count) failFunction("either every group has a name, or none has", 0);
  return object(named.map(([name, group]) => [name, capture(group)] as const));
}

const matchType = ([pattern]: readonly Value[]): Type =>
  pattern.kind === "string" ? captures(compile(pattern.value, 0)).type : t.dynamic;

export const regexFunctions = {
  regex: fn({ pattern: t.string, string: t.string }, matchType, ({ pattern, string: text }) => {
    const expression = compile(pattern, 0);
    const [first] = matches(expression, text);
    const result = captures(expression, first?.groups);
    return first ? result : failFunction("the pattern matches no part of the string");
  }),
  regexall: fn(
    { pattern: t.string, string: t.string },
    (args) => t.list(matchType(args)),
    ({ pattern, string: text }) => {
      const expression = compile(pattern, 0);
      return list(
        captures(expression).type,
        Array.from(matches(expression, text), ({ groups }) => captures(expression, groups)),
      );
    },
  ),
};
