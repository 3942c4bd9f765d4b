import { expect, test } from "vitest";
import { keepNodes, lineOf } from "./graph";
import { scopesOf } from "./scope";

const nodes = Object.entries({ a: [], hidden: ["a", "missing"], b: ["hidden"], c: ["b"], aside: ["a"] }).map(
  ([id, needs]) => ({ id, needs }),
);

test("dropping a node joins what it joined, and an edge with a missing end goes", () => {
  expect(keepNodes(nodes, ({ id }) => id !== "hidden").find(({ id }) => id === "b").needs).toEqual(["a"]);
});

test("a node's line is what it needs and what needs it, but not its siblings", () => {
  expect(
    [
      ...lineOf(
        keepNodes(nodes, () => true),
        "b",
      ),
    ].sort(),
  ).toEqual(["a", "b", "c", "hidden"]);
});

test.each([
  [3, 0, "all"],
  [3, 9, "neighbours"],
  [9, 0, "changes"],
])("a change with %i neighbours and %i other resources opens on %s", (near, far, opening) => {
  const resources = (count, name, needs) =>
    Array.from({ length: count }, (_, index) => ({ id: `a.${name}${index}`, kind: "resource", needs }));
  const nodes = [
    { id: "var.tag", kind: "variable", needs: [], isCause: true },
    { id: "a.web", kind: "resource", needs: ["var.tag"] },
    ...resources(near, "near", ["a.web"]),
    ...resources(far, "far", []),
  ];
  const scopes = scopesOf(nodes, [{ key: "a.web", block: "a.web", kind: "update" }]);
  expect(scopes.opening).toBe(opening);
  expect([...scopes.ids.changes]).toEqual(["var.tag", "a.web"]);
  expect(scopesOf(nodes.slice(1), []).opening).toBe("all");
});
