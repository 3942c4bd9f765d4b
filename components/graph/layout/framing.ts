import type { Size } from "./arrange";
import type { Rectangle } from "./layout";

/** Below this, a node's smallest text cannot be read. */
export const READABLE_ZOOM = 0.85;
const MARGIN = 14;

export type Viewport = Readonly<{ x: number; y: number; zoom: number }>;

function around(one: Rectangle, other: Rectangle): Rectangle {
  const [x, y] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
  const width = Math.max(one.x + one.width, other.x + other.width) - x;
  return { x, y, width, height: Math.max(one.y + one.height, other.y + other.height) - y };
}

/** A readable view of the very first box, with as many others as fit: the earlier lists first, and the nearest first. */
export function frame(lists: readonly (readonly Rectangle[])[], pane: Size): Viewport | undefined {
  const [lead] = lists.flat();
  if (!lead) return undefined;
  const zoomFor = ({ width, height }: Size): number =>
    Math.min((pane.width - 2 * MARGIN) / width, (pane.height - 2 * MARGIN) / height);
  let shown = lead;
  for (const boxes of lists)
    for (const box of boxes.toSorted((one, other) => zoomFor(around(lead, other)) - zoomFor(around(lead, one))))
      if (zoomFor(around(shown, box)) >= READABLE_ZOOM) shown = around(shown, box);

  const zoom = Math.max(READABLE_ZOOM, Math.min(1, zoomFor(shown)));
  // A group that is larger than the pane is shown from its title on.
  const offset = (room: number, start: number, length: number): number =>
    Math.max(MARGIN, (room - length * zoom) / 2) - start * zoom;
  return { x: offset(pane.width, shown.x, shown.width), y: offset(pane.height, shown.y, shown.height), zoom };
}

export const isInView = (box: Rectangle, { x, y, zoom }: Viewport, pane: Size): boolean =>
  x + box.x * zoom >= 0 &&
  y + box.y * zoom >= 0 &&
  x + (box.x + box.width) * zoom <= pane.width &&
  y + (box.y + box.height) * zoom <= pane.height;
