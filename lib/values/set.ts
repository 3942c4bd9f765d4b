import { compareNumbers } from "./arithmetic";
import { isKnown, sameValue } from "./compare";
import { compactNotation, exactDecimal, roundDecimal } from "./decimal";
import { deepFlags, withFlags } from "./flags";
import { formatNumber, isInfinite, isNegative, toBigFloat } from "./number";
import { compareStrings, quote } from "./text";
import { t, type Type } from "./type";
import type { Sequence, Value } from "./value";

/** Terraform orders structured elements by this text, so `[10]` comes before `[2]`. Equal values share it. */
export function sortText(value: Value): string {
  const each = (values: Iterable<Value>): string => Array.from(values, (item) => `${sortText(item)};`).join("");
  switch (value.kind) {
    case "null":
      return "~";
    case "unknown":
      return "?";
    case "bool":
      return value.value ? "T" : "F";
    case "string":
      return quote(value.value);
    case "number": {
      const { value: amount } = value;
      if (isInfinite(amount) || (typeof amount === "number" && Math.abs(amount) < 1e10)) return formatNumber(amount);
      return (isNegative(amount) ? "-" : "") + compactNotation(roundDecimal(exactDecimal(toBigFloat(amount)), 10), 10);
    }
    case "list":
    case "set":
      return `[${each(value.items)}]`;
    case "tuple":
      return `<${each(value.items)}>`;
    case "object":
      return `<${each(value.entries.values())}>`;
    case "map":
      return `{${Array.from(value.entries, ([key, item]) => `${quote(key)}:${sortText(item)};`).join("")}}`;
  }
}

type Keyed = { value: Value; text: string };

const rank = ({ kind }: Value): number => (kind === "null" ? 2 : kind === "unknown" ? 1 : 0);

function compare({ value: a, text: aText }: Keyed, { value: b, text: bText }: Keyed): number {
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value);
  return rank(a) - rank(b) || compareStrings(aText, bText);
}

/** Sorted and without repeats. Unknowns are never repeats, and a dropped repeat leaves its flags behind. */
function inSetOrder(items: readonly Value[]): readonly Value[] {
  if (items.length < 2) return items;
  const keyed = items.map((value) => ({ value, text: value.kind === "string" ? value.value : sortText(value) }));
  const kept: Keyed[] = [];
  let firstAlike = 0;
  for (const item of keyed.sort(compare)) {
    if (kept.length > 0 && compare(kept[firstAlike], item) !== 0) firstAlike = kept.length;
    const twin = isKnown(item.value) && kept.slice(firstAlike).find(({ value }) => sameValue(value, item.value));
    if (twin) twin.value = withFlags(twin.value, deepFlags(item.value));
    else kept.push(item);
  }
  return kept.map(({ value }) => value);
}

export const set = (element: Type, items: readonly Value[]): Sequence => ({
  kind: "set",
  type: t.set(element),
  items: inSetOrder(items),
});
