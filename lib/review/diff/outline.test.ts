import { expect, test } from "vitest";
import { changeOf, redact } from "@/lib/review/testing";
import { viewChange } from "./changes";
import { indexesContaining, outlineReview } from "./outline";
import { revisionsBetween } from "./revisions";

const update = (address, after, before = '"old"') =>
  changeOf(address, "update", `{ input = ${before} }`, `{ input = ${after} }`);
const reviewOf = (...changes) => ({
  changes: changes.map((change) => viewChange(change, redact)),
  drift: [],
  outputs: [],
  graph: [],
  causes: {},
});
const groupsOf = (...changes) => outlineReview(reviewOf(...changes)).entries.map(({ key, group }) => [key, group]);

test("instances with the same change are grouped, and the odd one out stands alone", () => {
  expect(
    groupsOf(update("a.b[0]", '"new"'), update("a.b[1]", '"odd"'), update("a.b[2]", '"new"'), update("a.c", '"new"')),
  ).toEqual([
    ["a.b[0]", 0],
    ["a.b[2]", 0],
    ["a.b[1]", undefined],
    ["a.c", undefined],
  ]);
});

test("two different secrets are not the same change, and no entry or detail has their hashes", () => {
  const review = reviewOf(update("a.b[0]", 'sensitive("one")'), update("a.b[1]", 'sensitive("two")'));
  const outline = outlineReview(review);
  expect(outline.entries.map(({ group }) => group)).toEqual([undefined, undefined]);
  expect(JSON.stringify(outline)).not.toContain(review.changes[0].secrets[0]);
});

test("the worst change comes first, and moves and imports have their own sections", () => {
  const same = (address, rest) => changeOf(address, "no-op", "{ a = 1 }", "{ a = 1 }", rest);
  const review = reviewOf(
    same("a.imported", { importId: "1" }),
    same("a.moved", { previousAddress: update("a.old", "1").address }),
    changeOf("a.made", "create", "null", "{ a = 1 }"),
    changeOf("a.gone", "delete", "{ a = 1 }", "null"),
  );
  expect(outlineReview(review).entries.map(({ key, section }) => `${section} ${key}`)).toEqual([
    "resources a.gone",
    "resources a.made",
    "moves a.moved",
    "imports a.imported",
  ]);
});

test("changes go back to the far end of their chain, and those of two blocks can be alike", () => {
  const cause = (kind, origin, sentence, attribute = "input") => ({ kind, origin, sentence, attribute });
  const upstream = [cause("replacement", "a.base", "a.base is replaced (it is tainted)")];
  const review = {
    ...reviewOf(
      update("a.base", "0"),
      update("a.one", "1"),
      update("a.two", "1"),
      update("a.odd", "1"),
      changeOf("a.new", "create", "null", "{ a = 1 }"),
    ),
    causes: {
      "a.base": [cause("taint", "taint", "it is tainted", "")],
      "a.one": upstream,
      "a.two": upstream,
      "a.odd": [cause("unknown", "unknown", "it differs")],
      "a.new": upstream,
    },
  };
  const { entries, causes } = outlineReview(review);
  expect(causes).toEqual([{ kind: "taint", sentence: "a.base is tainted" }]);
  expect(entries.map(({ key, causes, alike }) => [key, causes, alike])).toEqual([
    ["a.base", [0], undefined],
    ["a.one", [0], undefined],
    ["a.two", [0], 1],
    ["a.odd", undefined, undefined],
    ["a.new", undefined, undefined],
  ]);
});

test("text is found in old and new values, and never in a secret", () => {
  const outline = outlineReview(
    reviewOf(update("a.a", '"Blue"'), update("a.b", '"red"', '"blue"'), update("a.c", 'sensitive("blue")')),
  );
  expect(indexesContaining(outline, "blue")).toEqual([0, 1]);
});

test("a plan differs from an earlier one in what it adds, drops and does differently", () => {
  const earlier = reviewOf(
    update("a.same", "1"),
    update("a.dropped", "1"),
    update("a.other", "1"),
    update("a.secret", 'sensitive("one")'),
  );
  const later = reviewOf(
    update("a.same", "1"),
    update("a.other", "2"),
    update("a.added", "1"),
    update("a.secret", 'sensitive("two")'),
  );
  expect(revisionsBetween(earlier, later)).toMatchObject([
    {
      key: "a.other",
      was: "update",
      now: "update",
      rows: [{ path: "input", before: { text: "1" }, after: { text: "2" } }],
    },
    { key: "a.added", was: undefined, now: "update" },
    { key: "a.secret", was: "update", now: "update" },
    { key: "a.dropped", was: "update", now: undefined },
  ]);
});
