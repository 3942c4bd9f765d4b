import { expect, test } from "vitest";
import { keepNodes, lineOf } from "./graph";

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
