import fc from "fast-check";
import { expect, test } from "vitest";
import { itemsOf, MOST_BOXES } from "@/components/graph/items";
import { frame, isInView, READABLE_ZOOM } from "./framing";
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

/** Where each command of a path ends. A curve stays within the rectangle between its ends. */
function pointsOf(path) {
  const points = [];
  for (const [, command, text] of path.matchAll(/([MHC]) ([^MHC]+)/g)) {
    const numbers = text.trim().split(" ").map(Number);
    points.push(command === "H" ? { x: numbers[0], y: points.at(-1).y } : { x: numbers.at(-2), y: numbers.at(-1) });
  }
  return points;
}

const between = (a, b) => ({
  x: Math.min(a.x, b.x),
  y: Math.min(a.y, b.y),
  width: Math.abs(a.x - b.x),
  height: Math.abs(a.y - b.y),
});

/** Each edge must start and end on the side of its own boxes, and pass behind no other. */
function edgeFaults(items, { rectangles, edges }) {
  const boxes = items.filter(({ open }) => !open).map(({ id }) => [id, rectangles.get(id)]);
  const touches = ({ x, y }, box) => [box.x, box.x + box.width].includes(x) && Math.abs(y - box.y - box.height / 2) < 1;
  return edges.flatMap(({ source, target, path }) => {
    const points = pointsOf(path);
    const stretches = points.slice(1).map((point, index) => between(points[index], point));
    const crossed = boxes.filter(([, box]) => stretches.some((stretch) => overlap(stretch, box)));
    const joins = touches(points[0], rectangles.get(source)) && touches(points.at(-1), rectangles.get(target));
    return [...(joins ? [] : ["its ends"]), ...crossed.map(([id]) => id)].map(
      (what) => `${source} → ${target}: ${what}`,
    );
  });
}

const allOpen = { isOpen: () => true, rank: () => 0 };

test("every box is inside its group and clear of the others, and every edge joins its own two, whichever groups are open", () => {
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
    expect(edgeFaults(items, { rectangles, edges })).toEqual([]);
  });
  fc.assert(property, { seed: 6, numRuns: 60 });
});

test("an edge goes from left to right, to the node that it means inside a module", () => {
  const nodes = [
    { id: "a.web", kind: "resource", needs: ["module.m.a.image"] },
    { id: "module.m.a.image", kind: "resource", needs: [] },
  ];
  const { rectangles, edges } = draw(itemsOf(nodes, [], allOpen).items);
  const group = rectangles.get("module.m");
  expect(group.x + group.width).toBeLessThan(rectangles.get("a.web").x);
  expect(edges).toMatchObject([{ source: "module.m.a.image", target: "a.web" }]);
});

const services = (prefixOf) => [
  ...["edge", "back"].map((name) => ({ id: `network.${name}`, kind: "resource", needs: [] })),
  ...Array.from({ length: 66 }, (_, index) => {
    const [image, volume, id] = ["image", "volume", "container"].map((type) => `${prefixOf(index)}${type}.n${index}`);
    const needs = [image, volume, "network.back", ...(index % 4 ? [] : ["network.edge"])];
    return [
      { id: image, needs: [] },
      { id: volume, needs: [] },
      { id, needs },
    ].map((node) => ({ ...node, kind: "resource" }));
  }).flat(),
];

test.each([
  ["in the root module", () => ""],
  ["in one module", () => "module.all."],
  ["in a module for each service", (index) => `module.m${index}.`],
])("200 blocks %s wrap into rows", (_, prefixOf) => {
  const { items } = itemsOf(services(prefixOf), [], allOpen);
  const layout = draw(items);
  const boxes = [...layout.rectangles.values()];
  const width = Math.max(...boxes.map(({ x, width }) => x + width));
  const height = Math.max(...boxes.map(({ y, height }) => y + height));
  expect(Math.max(width / height, height / width)).toBeLessThan(3);
  expect(edgeFaults(items, layout)).toEqual([]);
});

test("a view is readable, has the first box, and takes what is wanted before what is near", () => {
  const pane = { width: 700, height: 400 };
  const [lead, near, wanted, far] = [1000, 700, 1550, 4000].map((x) => ({ x, y: 0, width: 200, height: 60 }));
  const viewport = frame([[], [lead, far, wanted], [near]], pane);
  expect(viewport.zoom).toBeGreaterThanOrEqual(READABLE_ZOOM);
  expect([lead, near, wanted, far].filter((box) => isInView(box, viewport, pane))).toEqual([lead, wanted]);
  expect(frame([[lead]], pane).zoom).toBe(1);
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
