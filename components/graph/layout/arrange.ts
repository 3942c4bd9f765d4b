// Places boxes that are siblings. What is inside each of them is not its concern.
import {
  coordGreedy,
  decrossDfs,
  decrossTwoLayer,
  graphStratify,
  layeringLongestPath,
  layeringSimplex,
  sugiyama,
} from "d3-dag";
import { groupBy } from "@/lib/collections/maps";
import { NODE_GAP } from "./sizes";

export type Size = Readonly<{ width: number; height: number }>;

/** `inside` is what a group holds. A group that is not `framed` only keeps its boxes together, and is not drawn. */
export type Sized = Size & Readonly<{ id: string; needs: readonly string[]; inside?: Arrangement; framed?: boolean }>;

/** `columnEnd` is where the free gap to its right begins. The one to its left ends at `x`. */
export type Placed = Sized & Readonly<{ x: number; y: number; columnEnd: number }>;

/** A level stretch of an edge. */
export type Run = Readonly<{ from: number; to: number; y: number }>;

/** `passes` has, by `linkId`, an edge's runs through the columns between its ends. */
export type Arrangement = Size & Readonly<{ placed: readonly Placed[]; passes?: ReadonlyMap<string, readonly Run[]> }>;

export const linkId = (source: string, target: string): string => `${source}\n${target}`;

/** Up to here, shorter edges and fewer crossings cost no time that anyone would notice. */
const CAREFUL_UP_TO = 60;
/** Of a pane, roughly. */
const WIDTH_PER_HEIGHT = 1.4;

/** Left to right, from what is needed to what needs it. */
export function inColumns(boxes: readonly Sized[]): Arrangement {
  const graph = graphStratify()(boxes.map((box) => ({ id: box.id, parentIds: box.needs, box })));
  const careful = boxes.length <= CAREFUL_UP_TO && graph.nlinks() <= 2 * CAREFUL_UP_TO && graph.acyclic();
  // d3-dag works from top to bottom, so its x is our y.
  // Every box is one unit wide to it, so that its layers are whole columns, which get their widths here.
  const { width: height } = sugiyama()
    .layering(careful ? layeringSimplex() : layeringLongestPath())
    .decross(careful ? decrossTwoLayer() : decrossDfs())
    .coord(coordGreedy())
    .nodeSize(({ data }: Readonly<{ data: { box: Sized } }>) => [data.box.height, 1] as const)
    .gap([NODE_GAP.down, 1])(graph);

  const columns = new Map<number, Omit<Run, "y">>();
  let width = -NODE_GAP.across;
  for (const [layer, nodes] of [...groupBy(graph.nodes(), ({ y }) => y)].sort(([one], [other]) => one - other)) {
    const from = width + NODE_GAP.across;
    width = from + Math.max(...nodes.map(({ data }) => data.box.width));
    columns.set(layer, { from, to: width });
  }
  const placed = Array.from(graph.nodes(), ({ data: { box }, x, y: layer }) => {
    const { from, to } = columns.get(layer)!;
    return { ...box, x: from, y: x - box.height / 2, columnEnd: to };
  });
  const passes = Array.from(graph.links(), ({ source, target, points }) => {
    const runs = points.slice(1, -1).flatMap(([y, layer]) => (columns.has(layer) ? { ...columns.get(layer)!, y } : []));
    return [linkId(source.data.id, target.data.id), runs] as const;
  });
  return { width, height, placed, passes: new Map(passes) };
}

/** Like words on a page, for boxes with no edge between them. */
export function inRows(boxes: readonly Sized[]): Arrangement {
  const area = boxes.reduce((sum, { width, height }) => sum + (width + NODE_GAP.across) * (height + NODE_GAP.down), 0);
  const rowWidth = Math.max(Math.sqrt(area * WIDTH_PER_HEIGHT), ...boxes.map(({ width }) => width));
  const placed: Placed[] = [];
  let [x, y, width, height] = [0, 0, 0, 0];
  for (const box of boxes) {
    if (x + box.width > rowWidth) [x, y] = [0, height + NODE_GAP.down];
    placed.push({ ...box, x, y, columnEnd: x + box.width });
    [width, height] = [Math.max(width, x + box.width), Math.max(height, y + box.height)];
    x += box.width + NODE_GAP.across;
  }
  return { width, height, placed };
}
