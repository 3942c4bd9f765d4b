import { formatAddress, type InstanceAddress } from "@/lib/config/addresses/address";
import { recordKey, type State } from "@/lib/state/state";
import type { applyMoves } from "./moves";

type Moved = ReturnType<typeof applyMoves>;

/** Makes the given moves all at once, then `others`. One is passed over if its place is taken, or is of another type. */
export function applyMovesAfter(
  given: ReadonlyMap<string, InstanceAddress>,
  stored: State["records"],
  others: (records: State["records"]) => Moved,
): Moved {
  const moves = new Map([...given].filter(([key, { type }]) => stored.get(key)?.address.type === type));
  const isTaken = (key: string): boolean => stored.has(key) && !moves.has(key);
  // A record that stays may be in the way of another.
  for (let count = Infinity; moves.size < count;) {
    count = moves.size;
    for (const [key, address] of moves) if (isTaken(formatAddress(address))) moves.delete(key);
  }
  if (moves.size === 0) return others(stored);

  const placed = Array.from(stored, ([key, record]) =>
    moves.has(key) ? { ...record, address: moves.get(key)! } : record,
  );
  const { records, previous } = others(new Map(placed.map((record) => [recordKey(record), record])));
  const origins = new Map(Array.from(moves, ([key, address]) => [formatAddress(address), stored.get(key)!.address]));
  for (const key of records.keys()) {
    const origin = origins.get(previous.has(key) ? formatAddress(previous.get(key)!) : key);
    if (origin) previous.set(key, origin);
  }
  return { records, previous };
}
