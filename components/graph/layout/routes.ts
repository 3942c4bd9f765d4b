// An edge runs level past boxes and bends only in the gaps between them, so it never passes behind one.
import { type Arrangement, linkId, type Placed, type Run } from "./arrange";
import { NODE_GAP } from "./sizes";

/** A box among its siblings, whose arrangement has its corner at `left` and `top`. */
export type Seat = Readonly<{ box: Placed; among: Arrangement; left: number; top: number }>;

type Side = "left" | "right";

/** The level stretch before an arrowhead. */
const ARROW = 10;
const CLEARANCE = 6;

/** The height nearest to `y` at which a level line misses all of the boxes. */
function freeLane(y: number, boxes: readonly Placed[]): number {
  const lanes = boxes.flatMap((box) => [box.y - NODE_GAP.down / 2, box.y + box.height + NODE_GAP.down / 2]);
  return [y, ...lanes.sort((one, other) => Math.abs(one - y) - Math.abs(other - y))].find((lane) =>
    boxes.every((box) => lane < box.y - CLEARANCE || lane > box.y + box.height + CLEARANCE),
  )!;
}

const gapBeside = ({ box, left }: Seat, side: Side): number => left + (side === "left" ? box.x : box.columnEnd);

/** From a box, out through each group around it, to the gap beside the outermost. `seats` go from the outside in. */
function wayOut(seats: readonly Seat[], side: Side): Run[] {
  const [end, direction] = [seats[seats.length - 1], side === "left" ? -1 : 1];
  const runs: Run[] = [];
  let from = end.left + end.box.x + (side === "left" ? 0 : end.box.width);
  let y = end.top + end.box.y + end.box.height / 2;
  for (const seat of seats.slice(1).reverse()) {
    const { box, among, top } = seat;
    const inTheWay = among.placed.filter(({ x, width }) => (side === "left" ? x < box.x : x + width > box.columnEnd));
    const lane = top + freeLane(y - top, inTheWay);
    if (Math.abs(lane - y) < 1) continue;
    runs.push({ from, to: gapBeside(seat, side) + direction * ARROW, y });
    [from, y] = [gapBeside(seat, side) + direction * NODE_GAP.across, lane];
  }
  return [...runs, { from, to: gapBeside(seats[0], side) + (side === "left" ? -ARROW : 0), y }];
}

const backwards = ({ from, to, y }: Run): Run => ({ from: to, to: from, y });

/** An SVG path from one box to another, each given by its seats from the outermost group inward. */
export function route(source: readonly Seat[], target: readonly Seat[]): string {
  const depth = source.findIndex(({ box }, index) => box !== target[index].box);
  const [{ box: start, among, left, top }, { box: end }] = [source[depth], target[depth]];
  // Two modules may feed each other, and then one edge runs from right to left.
  const isForward = start.x < end.x;
  const passes = (among.passes?.get(linkId(start.id, end.id)) ?? [])
    .map(({ from, to, y }) => ({ from: left + from, to: left + to, y: top + y }))
    .map((run) => (isForward ? run : backwards(run)));
  const runs = [
    ...wayOut(source.slice(depth), isForward ? "right" : "left"),
    ...passes,
    ...wayOut(target.slice(depth), isForward ? "left" : "right")
      .map(backwards)
      .reverse(),
  ];
  return runs
    .map(({ from, to, y }, index) => {
      const last = runs[index - 1];
      const middle = last && (last.to + from) / 2;
      return `${last ? `C ${middle} ${last.y} ${middle} ${y}` : "M"} ${from} ${y} H ${to}`;
    })
    .join(" ");
}
