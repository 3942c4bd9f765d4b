import { type Arrangement, arrange, type Size } from "./arrange";
import { GROUP_PADDING, GROUP_TITLE, NODE_WIDTH } from "./sizes";

export type Box = Readonly<{ id: string; parent?: string; needs: readonly string[]; height: number }>;
export type Rectangle = Size & Readonly<{ x: number; y: number }>;

export type Layout = Readonly<{
  rectangles: ReadonlyMap<string, Rectangle>;
  edges: readonly Readonly<{ source: string; target: string; path: string }>[];
}>;

/** An edge runs level through each column and curves only between them, so it never passes behind a box. */
function pathOf(runs: Arrangement["edges"][0]["runs"], left: number, top: number): string {
  return runs
    .map(({ from, to, y }, index) => {
      const last = runs[index - 1];
      const middle = last && left + (last.to + from) / 2;
      const start = last ? `C ${middle} ${top + last.y} ${middle} ${top + y}` : "M";
      return `${start} ${left + from} ${top + y} H ${left + to}`;
    })
    .join(" ");
}

/** What a group holds is arranged first, and the group is then one box among its neighbours, so nothing overlaps. */
export function layOut(boxes: readonly Box[]): Layout {
  const arrangements = new Map<string | undefined, Arrangement>();
  function arrangeIn(parent?: string): Size | undefined {
    const inside = boxes.filter((box) => box.parent === parent);
    if (inside.length === 0) return undefined;
    const arranged = arrange(inside.map((box) => ({ ...box, width: NODE_WIDTH, ...arrangeIn(box.id) })));
    arrangements.set(parent, arranged);
    return { width: arranged.width + 2 * GROUP_PADDING, height: arranged.height + GROUP_TITLE + GROUP_PADDING };
  }
  arrangeIn(undefined);

  const rectangles = new Map<string, Rectangle>();
  const edges: Layout["edges"][0][] = [];
  function place(parent: string | undefined, left: number, top: number): void {
    const { placed = [], edges: inside = [] } = arrangements.get(parent) ?? {};
    for (const { runs, ...ends } of inside) edges.push({ ...ends, path: pathOf(runs, left, top) });
    for (const { id, x, y, width, height } of placed) {
      rectangles.set(id, { x: left + x, y: top + y, width, height });
      place(id, left + x + GROUP_PADDING, top + y + GROUP_TITLE);
    }
  }
  place(undefined, 0, 0);
  return { rectangles, edges };
}
