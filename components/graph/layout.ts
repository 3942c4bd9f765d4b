import {
  coordGreedy,
  decrossDfs,
  decrossTwoLayer,
  graphStratify,
  layeringLongestPath,
  layeringSimplex,
  sugiyama,
} from "d3-dag";
import { NODE_GAP, NODE_WIDTH } from "./sizes";

export type Box = Readonly<{ id: string; needs: readonly string[]; height: number }>;
export type Point = Readonly<{ x: number; y: number }>;

/** Points are centres. An edge's are the lanes that it takes through the columns between its ends. */
export type Layout = Readonly<{
  centres: ReadonlyMap<string, Point>;
  edges: readonly Readonly<{ source: string; target: string; lanes: readonly Point[] }>[];
}>;

/** Up to here, shorter edges and fewer crossings cost no time that anyone would notice. */
const CAREFUL_UP_TO = 120;

/** Left to right, from what is needed to what needs it. */
export function layOut(boxes: readonly Box[]): Layout {
  if (boxes.length === 0) return { centres: new Map(), edges: [] };
  const graph = graphStratify()(boxes.map((box) => ({ ...box, parentIds: box.needs })));
  const careful = boxes.length <= CAREFUL_UP_TO && graph.acyclic();
  // d3-dag works from top to bottom, so its x is our y.
  sugiyama()
    .layering(careful ? layeringSimplex() : layeringLongestPath())
    .decross(careful ? decrossTwoLayer() : decrossDfs())
    .coord(coordGreedy())
    .nodeSize(({ data }: Readonly<{ data: Box }>) => [data.height, NODE_WIDTH] as const)
    .gap([NODE_GAP.down, NODE_GAP.across])(graph);

  return {
    centres: new Map(Array.from(graph.nodes(), ({ data, x, y }) => [data.id, { x: y, y: x }])),
    edges: Array.from(graph.links(), ({ source, target, points }) => ({
      source: source.data.id,
      target: target.data.id,
      lanes: points.slice(1, -1).map(([y, x]) => ({ x, y })),
    })),
  };
}
