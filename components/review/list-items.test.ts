import { expect, test } from "vitest";
import { listItems, sharedName, stepFrom } from "./list-items";

const entry = (key, kind, rest = {}) => ({
  key,
  block: key.replace(/\[\d+\]/g, ""),
  kind,
  section: "resources",
  ...rest,
});
const entries = [
  entry("a.api", "replace", { causes: [0] }),
  entry("a.odd", "replace", { causes: [1, 0] }),
  ...[0, 1, 2].map((index) => entry(`a.web[${index}]`, "replace", { group: 2, alike: 0, causes: [0] })),
  entry("module.db.a.b", "create"),
  entry("module.dba.a.b", "create"),
  entry("a.same", "unchanged"),
  entry("output.url", "create", { section: "outputs" }),
];

const itemsWith = ({ selection = "", failed = "", toggled = [], grouping = "cause", of = entries, ...filter }) =>
  listItems(
    of,
    { text: "", kind: "", module: "", ...filter },
    { grouping, selection, hasFailed: ({ key }) => key === failed, toggled: new Set(toggled) },
  );

/** A heading is in brackets, and a row that repeats the one above has a mark. */
const listed = (settings) =>
  itemsWith(settings)
    .map((item) => (item.type === "heading" ? `<${item.title}>` : `${item.repeats ? '"' : ""}${item.id}`))
    .join(" ");

const REST = "module.db.a.b module.dba.a.b <Outputs> output.url";

test.each([
  [{}, `<0> a.api "a.web ×3 <1> a.odd <New> ${REST}`],
  [{ grouping: "action" }, `<Replace> a.api "a.web ×3 a.odd <Create> ${REST}`],
  [{ grouping: "module", text: "db" }, "<module.db> module.db.a.b <module.dba> module.dba.a.b"],
  [{ of: entries.slice(5) }, REST],
  [{ text: "web", toggled: ["a.web ×3"] }, '<0> a.web ×3 "a.web[0] "a.web[1] "a.web[2]'],
  [{ text: "web", selection: "a.web[1]" }, '<0> a.web ×3 "a.web[1]'],
  [{ text: "web", failed: "a.web[1]" }, "a.web[1] <0> a.web[0] ×2"],
  [{ kind: "replace", toggled: ["heading 0"] }, "<0> <1> a.odd"],
  [{ kind: "replace", toggled: ["heading 0"], selection: "a.web" }, "<0> a.web ×3 <1> a.odd"],
  [{ kind: "unchanged" }, "<Unchanged> a.same"],
  [{ module: "module.db" }, "<New> module.db.a.b"],
  [{ text: "WEB[2]" }, "<0> a.web[2]"],
  [{ text: "a value", containing: new Set([5]), selection: "a.same" }, "<New> module.db.a.b <Unchanged> a.same"],
])("with %j the list is %s", (settings, expected) => expect(listed(settings)).toBe(expected));

test.each([
  ["", 1, "a.api"],
  ["", -1, "output.url"],
  ["a.api", 1, "a.web"],
  ["a.api", -1, "a.api"],
  ["a.web", 1, "a.odd"],
  ["a.web[1]", 1, "a.odd"],
  ["var.stage", 1, "a.api"],
])("from %j, a step of %i selects %s", (selection, step, expected) =>
  expect(stepFrom(itemsWith({ selection }), selection, step)).toBe(expected),
);

test.each([
  [["shop-worker-1", "shop-worker-12"], "shop-worker"],
  [["web-cart", "web-checkout"], "web"],
  [["node1", "node12"], "node"],
  [["nginx:1.27", "nginx:1.27"], "nginx:1.27"],
  [["blue", "green"], undefined],
  [["blue", "black"], undefined],
  [["web", undefined], undefined],
])("%j share the name %s", (names, expected) => expect(sharedName(names.map((name) => ({ name })))).toBe(expected));
