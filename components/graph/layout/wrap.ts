// Columns alone draw a hundred containers on one network as a thread. Here, what hangs from the same boxes wraps into rows.
import { dependantsOf, reachable } from "@/lib/collections/graphs";
import { groupBy } from "@/lib/collections/maps";
import { type Arrangement, inColumns, inRows, type Sized } from "./arrange";

/** Columns up to this height are left as they are. */
const TALL = 720;
const WRAPS_FROM = 4;

function among(boxes: readonly Sized[]): Sized[] {
  const ids = new Set(boxes.map(({ id }) => id));
  return boxes.map((box) => ({ ...box, needs: box.needs.filter((id) => ids.has(id)) }));
}

function dependantsIn(boxes: readonly Sized[]): (id: string) => readonly string[] {
  const needs = new Map(boxes.map(({ id, needs }) => [id, needs]));
  return dependantsOf(needs.keys(), (id) => needs.get(id)!);
}

/** The sets of boxes that edges join. */
function piecesOf(boxes: readonly Sized[]): Sized[][] {
  const joined = among(boxes);
  const [needs, dependants] = [new Map(joined.map(({ id, needs }) => [id, needs])), dependantsIn(joined)];
  const pieceOf = new Map<string, string>();
  for (const { id } of boxes)
    if (!pieceOf.has(id))
      for (const other of reachable([id], (one) => [...needs.get(one)!, ...dependants(one)])) pieceOf.set(other, id);
  return [...groupBy(boxes, ({ id }) => pieceOf.get(id)).values()];
}

/** Some boxes as one, which needs what they need. Its id is that of the first. */
function together(boxes: readonly Sized[], inside: Arrangement): Sized {
  const needs = [...new Set(boxes.flatMap(({ needs }) => needs))];
  return { id: boxes[0].id, needs, width: inside.width, height: inside.height, inside };
}

const asRows = (pieces: readonly Sized[][]): Arrangement =>
  inRows(pieces.map((piece) => (piece.length > 1 ? together(piece, arrange(piece)) : piece[0])));

/** Takes away the boxes with most edges, until the rest falls into small pieces. */
function split(boxes: readonly Sized[]): Readonly<{ hubs: Sized[]; pieces: Sized[][] }> | undefined {
  const dependants = dependantsIn(boxes);
  const edgesOf = ({ id, needs }: Sized): number => Math.max(needs.length, dependants(id).length);
  const busiest = boxes.toSorted((one, other) => edgesOf(other) - edgesOf(one));
  for (let count = 1; count <= boxes.length / WRAPS_FROM; count++) {
    const hubs = busiest.slice(0, count);
    const pieces = piecesOf(boxes.filter((box) => !hubs.includes(box)));
    if (pieces.every(({ length }) => length <= boxes.length / 2)) return { hubs, pieces };
  }
}

function wrapped(boxes: readonly Sized[]): Arrangement | undefined {
  const { hubs = [], pieces = [] } = split(boxes) ?? {};
  const hubsAround = (piece: readonly Sized[]): string =>
    hubs
      .map((hub) => [piece.some(({ needs }) => needs.includes(hub.id)), piece.some(({ id }) => hub.needs.includes(id))])
      .join();
  const families = [...groupBy(pieces, hubsAround).values()].filter(({ length }) => length >= WRAPS_FROM);
  if (families.length === 0) return undefined;

  const familyOf = new Map(families.flatMap((family) => family.flat().map(({ id }) => [id, family[0][0].id])));
  const all = [
    ...boxes.filter(({ id }) => !familyOf.has(id)),
    ...families.map((family) => together(family.flat(), asRows(family))),
  ];
  return inColumns(
    all.map((box) => {
      const needs = new Set(box.needs.map((id) => familyOf.get(id) ?? id));
      return { ...box, needs: [...needs].filter((id) => id !== box.id) };
    }),
  );
}

/** A need of anything that is not among the boxes is passed over. */
export function arrange(given: readonly Sized[]): Arrangement {
  const boxes = among(given);
  const pieces = piecesOf(boxes).sort((one, other) => other.length - one.length);
  if (pieces.length !== 1 || boxes.length === 1) return asRows(pieces);
  const columns = inColumns(boxes);
  return (columns.height > Math.max(TALL, columns.width) && wrapped(boxes)) || columns;
}
