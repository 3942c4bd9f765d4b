import type { BlockChange } from "@/lib/review/diff/changes";
import { type GraphNode, isResource } from "@/lib/review/graph/graph";
import { imageLabel } from "./labels";

/** One box of the drawing: a node, a module that holds nodes, or an instance inside its block. */
export type Item = Readonly<{
  id: string;
  shape: "resource" | "data" | "value" | "module" | "instance";
  /** What a click selects, and what the box is called. */
  address: string;
  parent?: string;
  /** Absent where there is nothing to open. */
  open?: boolean;
  /** Other boxes, in whatever group. */
  needs: Set<string>;
  /** The nodes that the box stands for. */
  nodeIds: string[];
  changes: BlockChange[];
}>;

export type Rules = Readonly<{
  isOpen(groupId: string, shape: Item["shape"]): boolean;
  /** Where there are too many to draw, lower ranks are drawn first. */
  rank(node: GraphNode, changes: readonly BlockChange[]): number;
}>;

/** More than this is no picture. */
export const MOST_BOXES = 250;
export const MOST_INSTANCES = 60;

/** The modules around a node, outermost first. The steps of an apply go in and out of modules, so they are not grouped. */
export const modulesAround = ({ id, stepOf }: Pick<GraphNode, "id" | "stepOf">): string[] =>
  stepOf
    ? []
    : Array.from(id.matchAll(/module\.[^.]+\./gy), ({ index, 0: step }) => id.slice(0, index + step.length - 1));

const shapeOf = (node: GraphNode): Item["shape"] =>
  node.kind === "data" ? "data" : isResource(node) ? "resource" : "value";

/** The image that a box's containers run. Of several, that of the worst change. */
export const imageOf = ({ shape, open, changes }: Item): ReturnType<typeof imageLabel> =>
  shape === "resource" && !open && changes.length > 0 ? imageLabel(changes[0]) : undefined;

/** Parents come before what they hold. `hidden` counts the boxes that there was no room for. */
export function itemsOf(
  nodes: readonly GraphNode[],
  changes: readonly BlockChange[],
  { isOpen, rank }: Rules,
): { items: Item[]; hidden: number } {
  const changesOf = new Map(nodes.map(({ id }): [string, BlockChange[]] => [id, []]));
  for (const change of changes) changesOf.get(change.block)?.push(change);

  const placed = nodes.map((node) => {
    const modules = modulesAround(node);
    const closed = modules.findIndex((id) => !isOpen(id, "module"));
    const chain = closed < 0 ? [...modules, node.id] : modules.slice(0, closed + 1);
    const own = changesOf.get(node.id) ?? [];
    return { node, chain, own, box: chain[chain.length - 1], rank: rank(node, own) };
  });
  const boxes = [...new Set(placed.toSorted((one, other) => one.rank - other.rank).map(({ box }) => box))];
  const kept = new Set(boxes.slice(0, MOST_BOXES));
  const drawn = placed.filter(({ box }) => kept.has(box));
  const boxOf = new Map(drawn.map(({ node, box }) => [node.id, box]));

  const items = new Map<string, Item>();
  function add(item: Omit<Item, "needs" | "nodeIds" | "changes">, nodeId: string, own: readonly BlockChange[]): void {
    const found = items.get(item.id) ?? { ...item, needs: new Set(), nodeIds: [], changes: [] };
    items.set(item.id, found);
    found.nodeIds.push(nodeId);
    for (const change of own) found.changes.push(change);
  }
  for (const { node, chain, own, box } of drawn) {
    for (const [depth, id] of chain.entries()) {
      const shape = id === node.id ? shapeOf(node) : "module";
      const open = shape === "module" || own.length > 1 ? isOpen(id, shape) : undefined;
      add({ id, shape, open, address: node.stepOf ?? id, parent: chain[depth - 1] }, node.id, own);
    }
    if (items.get(node.id)?.open)
      for (const change of own.slice(0, MOST_INSTANCES))
        add({ id: `${node.id} ${change.key}`, shape: "instance", address: change.key, parent: node.id }, node.id, [
          change,
        ]);

    // A closed module stands in for the ends that it holds.
    for (const needed of node.needs.map((id) => boxOf.get(id) ?? box))
      if (needed !== box) items.get(box)?.needs.add(needed);
  }
  return { items: [...items.values()], hidden: boxes.length - kept.size };
}
