import fc from "fast-check";
import { expect, test } from "vitest";
import { itemsOf, MOST_BOXES } from "./items";
import { layOut } from "./layout";
import { HEIGHTS } from "./sizes";

const MODULES = ["", "module.a.", "module.b.", "module.a.module.c."];

/** Each node needs some earlier ones, and maybe one that is not there. Modules may then feed each other. */
const graphs = fc
  .array(
    fc.record({ module: fc.constantFrom(...MODULES), needs: fc.array(fc.nat(30), { maxLength: 3 }), count: fc.nat(3) }),
    { maxLength: 25, size: "max" },
  )
  .map((drafts) => {
    const idOf = (index) => `${drafts[index].module}type.n${index}`;
    return drafts.map(({ needs, count }, index) => ({
      id: idOf(index),
      kind: "resource",
      needs: [...new Set(needs.map((other) => (other < index ? idOf(other) : "type.missing")))],
      count,
    }));
  });

const changesOf = (nodes) =>
  nodes.flatMap(({ id, count }) =>
    Array.from({ length: count }, (_, index) => ({ key: `${id}[${index}]`, block: id, kind: "create" })),
  );
const draw = (items) =>
  layOut(items.map(({ id, parent, needs, shape }) => ({ id, parent, needs: [...needs], height: HEIGHTS[shape] })));

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const holds = (a, b) => a.x <= b.x && a.y <= b.y && a.x + a.width >= b.x + b.width && a.y + a.height >= b.y + b.height;

test("every box is drawn inside its group and clear of its neighbours, whichever groups are open", () => {
  const property = fc.property(graphs, fc.func(fc.boolean()), (nodes, isOpen) => {
    const { items } = itemsOf(nodes, changesOf(nodes), { isOpen: (id) => isOpen(id), rank: () => 0 });
    const { rectangles, edges } = draw(items);
    const faults = items.flatMap(({ id, parent }) => [
      ...(parent && !holds(rectangles.get(parent), rectangles.get(id)) ? [`${id} is outside its group`] : []),
      ...items.filter(
        (other) => other.id !== id && other.parent === parent && overlap(rectangles.get(id), rectangles.get(other.id)),
      ),
    ]);
    expect(faults).toEqual([]);
    expect(rectangles.size).toBe(items.length);
    expect(edges.filter(({ path }) => /NaN|undefined/.test(path))).toEqual([]);
  });
  fc.assert(property, { seed: 6, numRuns: 60 });
});

test("what is needed is to the left of what needs it", () => {
  const nodes = [
    { id: "a.web", kind: "resource", needs: ["module.m.a.image"] },
    { id: "module.m.a.image", kind: "resource", needs: [] },
  ];
  const { rectangles } = draw(itemsOf(nodes, [], { isOpen: () => true, rank: () => 0 }).items);
  const group = rectangles.get("module.m");
  expect(group.x + group.width).toBeLessThan(rectangles.get("a.web").x);
});

test("of too many boxes, the lowest ranks are drawn and the rest counted", () => {
  const nodes = Array.from({ length: MOST_BOXES + 7 }, (_, index) => ({
    id: `a.n${index}`,
    kind: "resource",
    needs: [],
  }));
  const last = nodes.at(-1);
  const { items, hidden } = itemsOf(nodes, [], { isOpen: () => true, rank: (node) => (node === last ? 0 : 1) });
  expect([items.length, hidden, items.at(-1).id]).toEqual([MOST_BOXES, 7, last.id]);
});
