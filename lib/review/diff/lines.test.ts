import { expect, test } from "vitest";
import { compareLines, endsOf, foldLines } from "./lines";

const numbered = (count, prefix = "") => Array.from({ length: count }, (_, index) => `${prefix}${index + 1}`);
const told = (lines) => lines.map(({ before = "+", after = "-", text }) => `${before},${after} ${text}`);

/** Runs of shown lines as their length, and folds in brackets with how many of their lines are changed. */
const outline = (parts) =>
  parts
    .map((part) => (typeof part === "number" ? "." : ` (${part.to - part.from}/${part.changed}) `))
    .join("")
    .replace(/\.+/g, (run) => String(run.length))
    .trim();

test.each([
  ["a\nb\nc\n", "a\nx\nc\n", ["1,1 a", "2,- b", "+,2 x", "3,3 c"]],
  ["", "a\n", ["+,1 a"]],
  ["a", "", ["1,- a"]],
  ["a\na\n", "a\n", ["1,1 a", "2,- a"]],
  ["a\nb\nc", "x\nb\ny", ["1,- a", "+,1 x", "2,2 b", "3,- c", "+,3 y"]],
  ["a\r\n", "a\n", ["1,- a\r", "+,1 a"]],
])("%j against %j", (earlier, later, expected) => expect(told(compareLines(earlier, later))).toEqual(expected));

test("a file with too many edits to compare keeps every line of both sides, and its unchanged ends", () => {
  const [olds, news] = ["old", "new"].map((prefix) => ["first", ...numbered(1500, prefix), "last"]);
  const lines = compareLines(olds.join("\n"), news.join("\n"));
  expect(lines.filter(({ before }) => before).map(({ text }) => text)).toEqual(olds);
  expect(lines.filter(({ after }) => after).map(({ text }) => text)).toEqual(news);
  expect(lines).toHaveLength(3002);
});

const long = numbered(1000).join("\n");
const edited = compareLines(long, long.replace("\n500\n", "\nx\n"));

test.each([
  ["an edit shows with its surroundings", edited, [], [], "(496/0) 8 (497/0)"],
  ["so does a pinned line", edited, [0], [], "4 (492/0) 8 (497/0)"],
  ["one line is not folded", edited, [491], [], "(488/0) 16 (497/0)"],
  ["an opened range shows", edited, [], [[196, 496]], "(196/0) 308 (497/0)"],
  ["an unchanged file shows its start", compareLines(long, long), [], [], "300 (700/0)"],
  ["a fold says how many changes it holds", compareLines("", long), [900], [], "300 (597/597) 7 (96/96)"],
])("%s", (_, lines, pinned, opened, expected) => expect(outline(foldLines(lines, pinned, opened))).toBe(expected));

test.each([
  [0, 500, "200-500"],
  [500, 1000, "500-800"],
  [100, 900, "100-250 750-900"],
  [990, 1000, "990-1000"],
])("of a fold from %i to %i, a click opens %s", (from, to, expected) => {
  const ranges = endsOf({ from, to, changed: 0 }, 1000);
  expect(ranges.map((range) => range.join("-")).join(" ")).toBe(expected);
});
