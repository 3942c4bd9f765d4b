import { expect, test } from "vitest";
import { mapSource } from "./source-map";

const entry = (key, kind, causes) => ({ key, block: key.replace(/\[\d+\]/, ""), kind, section: "resources", causes });
const node = (id, file, line) => ({ id, location: { file, line } });
const map = mapSource(
  {
    entries: [
      entry("a.web[0]", "update", [0, 1]),
      entry("module.one.a.db", "unchanged"),
      entry("module.two.a.db", "replace", [1]),
      entry("a.gone", "destroy"),
    ],
    causes: [
      { kind: "edit", location: { file: "prod/main.tf", line: 4 } },
      { kind: "file", location: { file: "prod/site.conf", line: 1 } },
    ],
    graph: [
      node("a.web", "prod/main.tf", 3),
      node("var.stage", "prod/main.tf", 1),
      node("module.one.a.db", "db/main.tf", 2),
      node("module.two.a.db", "db/main.tf", 2),
    ],
  },
  "prod",
);
const keys = (entries) => entries.map(({ key }) => key);

test.each([
  [{ file: "prod/main.tf", line: 4 }, ["a.web[0]"]],
  [{ file: "prod/main.tf", line: 4, removed: true }, []],
  [{ file: "prod/site.conf", line: 0 }, ["a.web[0]", "module.two.a.db"]],
])("%j causes %j", (line, expected) => expect(keys(map.causedBy(line))).toEqual(expected));

test.each([
  ["prod/main.tf", "a.web", "a.web", ["a.web[0]"]],
  ["prod/main.tf", "var.stage", "var.stage", []],
  ["prod/old.tf", "a.gone", "a.gone", ["a.gone"]],
  ["prod/main.tf", "module.two", "", ["module.two.a.db"]],
  ["db/main.tf", "a.db", "module.two.a.db", ["module.two.a.db"]],
  ["dev/main.tf", "a.web", "", []],
])("in %s, %s selects %j", (file, name, address, changes) => {
  expect(map.declared(file, name).address).toBe(address);
  expect(keys(map.declared(file, name).changes)).toEqual(changes);
});

test("an instance is found at its block", () => expect(map.lineOf("a.web[0]")).toMatchObject({ line: 3 }));
