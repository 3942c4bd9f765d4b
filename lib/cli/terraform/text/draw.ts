import { paint } from "@/lib/cli/terminal";
import { fromJson, parseJson } from "@/lib/values/json";
import { formatNumber } from "@/lib/values/number";
import { quote } from "@/lib/values/text";
import { t } from "@/lib/values/type";
import type { Value } from "@/lib/values/value";
import { align, type Diff, diffValues, type Entries } from "./diff";
import { arrow, deeper, forcesNote, type Layout, margin, nullNote } from "./margin";

type Of<Kind> = Diff & { kind: Kind };

/** A spread that adds a property is many times slower. */
const bare = ({ depth, hasMarks, showsUnchanged }: Layout): Layout => ({
  depth,
  hasMarks,
  showsUnchanged,
  hidesNull: true,
});

const showingAll = ({ depth, hasMarks, hidesNull }: Layout): Layout => ({
  depth,
  hasMarks,
  showsUnchanged: true,
  hidesNull,
});

export function draw(diff: Diff, layout: Layout): string {
  switch (diff.kind) {
    case "scalar":
      return drawScalar(diff, layout);
    case "unknown":
      return `${diff.before ? `${draw(diff.before, bare(layout))} -> ` : ""}(known after apply)${forcesNote(diff)}`;
    case "sensitive":
      return `(sensitive value)${nullNote(diff, layout)}${forcesNote(diff)}`;
    case "write-only":
      return `(write-only attribute)${nullNote(diff, layout)}${forcesNote(diff)}`;
    case "retyped":
      return draw(diff.before, bare(layout)) + arrow() + draw(diff.after, bare(layout));
    case "list":
    case "set":
      return enclose("[", drawItems(diff, deeper(layout, true)), "]", diff, layout);
    case "map":
    case "object":
      return enclose(
        "{",
        drawEntries(
          diff.entries,
          diff.kind,
          deeper(layout, diff.kind === "object" ? !diff.isNested : diff.isNested || diff.mark === "delete"),
          diff.kind === "map" && diff.isNested,
        ),
        "}",
        diff,
        layout,
      );
    case "block":
      return enclose("{", drawBody(diff, deeper(layout, false)), "}", diff, bare(layout));
  }
}

const enclose = (open: string, lines: string, close: string, diff: Diff, layout: Layout): string =>
  lines
    ? open + forcesNote(diff) + lines + margin(layout) + close + nullNote(diff, layout)
    : open + close + nullNote(diff, layout) + forcesNote(diff);

const hiddenNote = (count: number, noun: string, layout: Layout): string =>
  count > 0 ? margin(layout) + paint("gray", `# (${count} unchanged ${noun}${count === 1 ? "" : "s"} hidden)`) : "";

function sensitivityWarning({ becomes, isValueSame }: Of<"sensitive">, { depth }: Layout): string {
  const [first, second] =
    becomes === "plain"
      ? ["no longer be marked as sensitive", "after applying this change."]
      : ["be marked as sensitive and will not", "display in UI output after applying this change."];
  const start = `\n${"    ".repeat(depth)}  # `;
  const warning = `${start}${paint("yellow", "Warning:")} this attribute value will ${first}${start}${second}`;
  return isValueSame ? `${warning} The value is unchanged.` : warning;
}

function line(label: string, diff: Diff, layout: Layout): string {
  const text = margin(layout, diff.mark) + label + draw(diff, layout);
  return diff.kind === "sensitive" && diff.becomes ? sensitivityWarning(diff, layout) + text : text;
}

/** A list shows one unchanged element on each side of a change; a set shows none. */
function drawItems({ items, isNested, ...diff }: Of<"list" | "set">, layout: Layout): string {
  const kind = isNested ? "set" : diff.kind;
  const isChanged = (at: number): boolean => (items[at]?.mark ?? "same") !== "same";
  let [text, skipped] = ["", 0];
  items.forEach((item, at) => {
    if (!layout.showsUnchanged && !isChanged(at) && (kind === "set" || !(isChanged(at - 1) || isChanged(at + 1)))) {
      skipped++;
      return;
    }
    if (kind === "list") [text, skipped] = [text + hiddenNote(skipped, "element", layout), 0];
    text += `${line("", item, isChanged(at) ? layout : showingAll(layout))},`;
  });
  return text + hiddenNote(skipped, "element", layout);
}

/** These attributes say which object it is, so they show even when they are unchanged. */
const identifying = new Set(["id", "name", "tags"]);

export const attributeName = (name: string): string =>
  /^[a-z_]+$/.test(name) || /^[\p{L}_][\p{L}\p{N}_-]*$/u.test(name) ? name : quote(name);

function drawEntries(entries: Entries, kind: "map" | "object", layout: Layout, isListed = false): string {
  const names = entries.map((entry) => (kind === "map" ? quote : attributeName)(entry[0]));
  const width = isListed ? 0 : names.reduce((widest, name) => Math.max(widest, name.length), 0);
  let text = "";
  let skipped = 0;
  entries.forEach(({ 0: key, 1: diff }, at) => {
    const label = `${names[at].padEnd(width)} = `;
    if (kind === "object" && identifying.has(key)) text += line(label, diff, showingAll(layout));
    else if (layout.showsUnchanged || diff.mark !== "same") text += line(label, diff, layout) + (isListed ? "," : "");
    else skipped++;
  });
  return text + hiddenNote(skipped, kind === "map" ? "element" : "attribute", layout);
}

function drawNested(name: string, diff: Diff, layout: Layout): string {
  if (diff.kind !== "sensitive") return line(`${name} `, diff, layout);
  const note = [
    "At least one attribute in this block is (or was) sensitive,",
    "so its contents will not be displayed.",
  ];
  const lines = note.map((text) => `${margin(layout)}  # ${text}`).join("");
  return `${margin(layout, diff.mark)}${name} {${forcesNote(diff)}${lines}${margin(layout)}}`;
}

function drawBody({ entries, blocks }: Of<"block">, layout: Layout): string {
  if (blocks.length === 0) return drawEntries(entries, "object", layout);
  const shown = blocks.filter(([, { mark }]) => layout.showsUnchanged || mark !== "same");
  const nested = shown.map(([name, diff], at) => {
    const gap = entries.length > 0 && shown[at - 1]?.[0] !== name ? "\n" : "";
    return gap + drawNested(diff.label === undefined ? name : `${name} ${quote(diff.label)}`, diff, layout);
  });
  const skipped = hiddenNote(blocks.length - shown.length, "block", layout);
  return drawEntries(entries, "object", layout) + nested.join("") + (skipped && `\n${skipped}`);
}

function asJson(value: Value | undefined): Value | undefined {
  if (value?.kind !== "string" || !/^[[{]/.test(value.value)) return undefined;
  try {
    return fromJson(parseJson(value.value), t.dynamic);
  } catch {
    return undefined;
  }
}

const hasLines = (value: Value | undefined): boolean => value?.kind === "string" && value.value.includes("\n");

function plainText(value: Value | undefined): string {
  if (value?.kind === "string") return quote(value.value);
  return value?.kind === "number" ? formatNumber(value.value) : value?.kind === "bool" ? String(value.value) : "null";
}

function drawScalar(diff: Of<"scalar">, layout: Layout): string {
  const { before, after, mark } = diff;
  const oldJson = asJson(before);
  const newJson = asJson(after);
  if (mark === "update" && !oldJson !== !newJson) {
    const [old, next] = [diffValues({ before, forcing: [] }), diffValues({ after, forcing: [] })];
    return draw({ kind: "retyped", mark, forces: false, before: old, after: { ...next, forces: diff.forces } }, layout);
  }
  if (oldJson || newJson) return drawJson(diff, diffValues({ before: oldJson, after: newJson, forcing: [] }), layout);
  if (hasLines(before) || hasLines(after)) return drawLines(diff, layout);
  const text = mark === "update" ? plainText(before) + arrow() + plainText(after) : plainText(after ?? before);
  return text + nullNote(diff, layout) + forcesNote(diff);
}

function drawJson(outer: Diff, inner: Diff, layout: Layout): string {
  const isRespaced = outer.mark === "update" && inner.mark === "same";
  const spacing = isRespaced ? ` # whitespace changes${outer.forces ? " force replacement" : ""}` : "";
  const forces = isRespaced ? "" : forcesNote(outer);
  const inside = { ...deeper(layout, true), showsUnchanged: layout.showsUnchanged || isRespaced };
  const text = draw(inner, inside);
  if (!text.includes("\n")) return `jsonencode(${text})${spacing}${forces}`;
  const start = margin(inside, inner.mark === "update" ? "update" : "same");
  return `jsonencode(${spacing}${start}${text}${forces}${margin(layout)})${nullNote(outer, layout)}`;
}

function drawLines(diff: Of<"scalar">, layout: Layout): string {
  const linesOf = (value: Value | undefined): string[] =>
    value?.kind === "string" ? (value.value.includes("\n") ? value.value.trim() : value.value).split("\n") : ["null"];
  const after = linesOf(diff.after ?? diff.before);
  const inside = deeper(layout, false);
  const lines =
    diff.mark === "update"
      ? editedLines(linesOf(diff.before), after, inside)
      : after.map((text) => margin(inside) + text);
  return `<<-EOT${forcesNote(diff)}${lines.join("")}${margin(layout)}EOT${nullNote(diff, layout)}`;
}

const editedLines = (before: readonly string[], after: readonly string[], inside: Layout): string[] =>
  align(before, after, Object.is).map(([from = -1, to = -1]) => {
    if (before[from] === after[to]) return margin(inside) + after[to];
    return (
      (from < 0 ? "" : margin(inside, "delete") + before[from]) + (to < 0 ? "" : margin(inside, "create") + after[to])
    );
  });
