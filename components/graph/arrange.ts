import {
  coordGreedy,
  decrossDfs,
  decrossTwoLayer,
  graphStratify,
  layeringLongestPath,
  layeringSimplex,
  sugiyama,
} from "d3-dag";
import { NODE_GAP } from "./sizes";

export type Size = Readonly<{ width: number; height: number }>;
type Sized = Size & Readonly<{ id: string; needs: readonly string[] }>;
type Placed = Sized & Readonly<{ x: number; y: number }>;

/** An edge's level stretch through one column. */
type Run = Readonly<{ from: number; to: number; y: number }>;

export type Arrangement = Size &
  Readonly<{
    placed: readonly Placed[];
    edges: readonly Readonly<{ source: string; target: string; runs: readonly Run[] }>[];
  }>;

/** Up to here, shorter edges and fewer crossings cost no time that anyone would notice. */
const CAREFUL_UP_TO = 120;
/** Twice the level stretch before an arrowhead. */
const ARROW = 16;

function inColumns(boxes: readonly Sized[]): Arrangement {
  if (boxes.length === 0) return { width: 0, height: 0, placed: [], edges: [] };
  const graph = graphStratify()(boxes.map((box) => ({ ...box, parentIds: box.needs })));
  const careful = boxes.length <= CAREFUL_UP_TO && graph.nlinks() <= 2 * CAREFUL_UP_TO && graph.acyclic();
  // d3-dag works from top to bottom, so its x is our y.
  const { width: height, height: width } = sugiyama()
    .layering(careful ? layeringSimplex() : layeringLongestPath())
    .decross(careful ? decrossTwoLayer() : decrossDfs())
    .coord(coordGreedy())
    .nodeSize(({ data }: Readonly<{ data: Sized }>) => [data.height, data.width] as const)
    .gap([NODE_GAP.down, NODE_GAP.across])(graph);

  const columnWidths = new Map<number, number>();
  for (const { y: centre, data } of graph.nodes())
    columnWidths.set(centre, Math.max(columnWidths.get(centre) ?? 0, data.width));
  return {
    width,
    height,
    placed: Array.from(graph.nodes(), ({ data, x, y }) => ({ ...data, x: y - data.width / 2, y: x - data.height / 2 })),
    edges: Array.from(graph.links(), ({ source, target, points }) => {
      // Two modules may feed each other, and then one edge runs backwards.
      const half = Math.sign(target.y - source.y) / 2;
      const runs = points.map(([y, centre], index) => {
        const column = columnWidths.get(centre) ?? 0;
        const [isFirst, isLast] = [index === 0, index === points.length - 1];
        const from = isFirst ? source.data.width : -column - (isLast ? ARROW : 0);
        return { y, from: centre + from * half, to: centre + (isLast ? -target.data.width : column) * half };
      });
      return { source: source.data.id, target: target.data.id, runs };
    }),
  };
}

/** Left to right, from what is needed to what needs it. Boxes with no edge go in rows underneath. */
export function arrange(given: readonly Sized[]): Arrangement {
  const ids = new Set(given.map(({ id }) => id));
  const boxes = given.map((box) => ({ ...box, needs: box.needs.filter((id) => ids.has(id)) }));
  const joined = new Set(boxes.flatMap(({ id, needs }) => (needs.length > 0 ? [id, ...needs] : [])));
  const columns = inColumns(boxes.filter(({ id }) => joined.has(id)));
  const loose = boxes.filter(({ id }) => !joined.has(id));

  const area = loose.reduce((sum, { width, height }) => sum + (width + NODE_GAP.across) * (height + NODE_GAP.down), 0);
  const rowWidth = Math.max(columns.width, Math.sqrt(area));
  const placed = [...columns.placed];
  let { width, height } = columns;
  let [x, y] = [Infinity, 0];
  for (const box of loose) {
    if (x + box.width > rowWidth) [x, y] = [0, height && height + NODE_GAP.down];
    placed.push({ ...box, x, y });
    [width, height] = [Math.max(width, x + box.width), Math.max(height, y + box.height)];
    x += box.width + NODE_GAP.across;
  }
  return { width, height, placed, edges: columns.edges };
}
