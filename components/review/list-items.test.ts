import { expect, test } from "vitest";
import { listItems } from "./list-items";

const entry = (key, kind, rest = {}) => ({
  key,
  block: key.replace(/\[\d+\]/g, ""),
  kind,
  section: "resources",
  ...rest,
});
const entries = [
  ...[0, 1, 2, 3, 4].map((index) => entry(`a.web[${index}]`, "update", { group: 0 })),
  entry("module.db.a.b", "create"),
  entry("module.dba.a.b", "create"),
  entry("a.same", "unchanged"),
  entry("output.url", "create", { section: "outputs" }),
];

function listed({ selected = "", failed = "", open = [], ...filter }) {
  const reader = {
    isSelected: ({ key }) => key === selected,
    hasFailed: ({ key }) => key === failed,
    openGroups: new Set(open),
  };
  const items = listItems(entries, { text: "", kind: "", module: "", ...filter }, reader);
  return items.map((item) => item.entry?.key ?? item.section ?? `+${item.count}`).join(" ");
}

test.each([
  [{}, "a.web[0] +4 module.db.a.b module.dba.a.b outputs output.url"],
  [{ kind: "update", open: [0] }, "a.web[0] +4 a.web[1] a.web[2] a.web[3] a.web[4]"],
  [{ kind: "update", selected: "a.web[3]" }, "a.web[0] +4 a.web[3]"],
  [{ kind: "update", failed: "a.web[3]" }, "a.web[3] a.web[0] a.web[1] a.web[2] a.web[4]"],
  [{ kind: "unchanged" }, "a.same"],
  [{ module: "module.db" }, "module.db.a.b"],
  [{ text: "WEB[2]" }, "a.web[2]"],
  [{ text: "a value", containing: new Set([5]), selected: "a.same" }, "module.db.a.b a.same"],
])("with %j the list is %s", (settings, expected) => expect(listed(settings)).toBe(expected));
