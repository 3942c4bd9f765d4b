import { groupBy } from "@/lib/collections/maps";
import type { Arrangement, Size, Sized } from "./arrange";
import { route, type Seat } from "./routes";
import { GROUP_PADDING, GROUP_TITLE, NODE_WIDTH } from "./sizes";
import { arrange } from "./wrap";

/** `needs` are other boxes, in whatever group. None of them is around this one or inside it. */
export type Box = Readonly<{ id: string; parent?: string; needs: readonly string[]; height: number }>;
export type Rectangle = Size & Readonly<{ x: number; y: number }>;

export type Layout = Readonly<{
  rectangles: ReadonlyMap<string, Rectangle>;
  edges: readonly Readonly<{ source: string; target: string; path: string }>[];
}>;

/** What a group holds is arranged first, and the group is then one box among its neighbours, so nothing overlaps. */
function arrangeAll(boxes: readonly Box[]): Arrangement {
  const parents = new Map(boxes.map(({ id, parent }) => [id, parent]));
  const children = groupBy(boxes, ({ parent }) => parent);
  const withGroups = (id: string | undefined): string[] => (id ? [id, ...withGroups(parents.get(id))] : []);
  const needsWithin = ({ id, needs }: Box): string[] => [...needs, ...(children.get(id) ?? []).flatMap(needsWithin)];

  function sized(box: Box): Sized {
    const needs = [...new Set(needsWithin(box).flatMap(withGroups))].filter((id) => id !== box.id);
    const inside = children.has(box.id) && arrange(children.get(box.id)!.map(sized));
    if (!inside) return { id: box.id, needs, width: NODE_WIDTH, height: box.height };
    const [width, height] = [inside.width + 2 * GROUP_PADDING, inside.height + GROUP_TITLE + GROUP_PADDING];
    return { id: box.id, needs, width, height, inside, framed: true };
  }
  return arrange((children.get(undefined) ?? []).map(sized));
}

export function layOut(boxes: readonly Box[]): Layout {
  const rectangles = new Map<string, Rectangle>();
  const seatsOf = new Map<string, Seat[]>();
  function place(among: Arrangement, left: number, top: number, around: readonly Seat[]): void {
    for (const box of among.placed) {
      const { id, width, height, inside, framed } = box;
      const [x, y, seats] = [left + box.x, top + box.y, [...around, { box, among, left, top }]];
      if (!inside || framed) {
        rectangles.set(id, { x, y, width, height });
        seatsOf.set(id, seats);
      }
      if (inside) place(inside, x + (framed ? GROUP_PADDING : 0), y + (framed ? GROUP_TITLE : 0), seats);
    }
  }
  place(arrangeAll(boxes), 0, 0, []);

  const edges = boxes.flatMap(({ id: target, needs }) =>
    needs.map((source) => ({ source, target, path: route(seatsOf.get(source)!, seatsOf.get(target)!) })),
  );
  return { rectangles, edges };
}
