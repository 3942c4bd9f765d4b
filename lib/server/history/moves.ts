import { groupBy } from "@/lib/collections/maps";
import { batches } from "@/lib/server/database/batches";
import { db } from "@/lib/server/database/client";
import type { ResourceRevision } from "@/lib/server/database/generated/client";

const select = { key: true, movedFrom: true, fromSerial: true, untilSerial: true };

type Revision = Pick<ResourceRevision, keyof typeof select>;

const listMoves = (workspaceId: string, from: number, to: number): Promise<Revision[]> =>
  db().resourceRevision.findMany({
    where: { workspaceId, movedFrom: { not: null }, fromSerial: { gt: from, lte: to } },
    select,
    orderBy: { fromSerial: "asc" },
  });

/** For each record that moved after version `from`, up to `to`: the key that it had first, by the key that it has last. */
export async function movesBetween(workspaceId: string, from: number, to: number): Promise<Map<string, string>> {
  const moves = await listMoves(workspaceId, from, to);
  const origins = new Map<string, string>();
  for (const together of groupBy(moves, ({ fromSerial }) => fromSerial).values()) {
    // The moves of one version happen at once, so one may take the place that another leaves.
    const followed = together.map(({ key, movedFrom }) => [key, origins.get(movedFrom!) ?? movedFrom!] as const);
    for (const { movedFrom } of together) origins.delete(movedFrom!);
    for (const [key, origin] of followed)
      if (key !== origin) origins.set(key, origin);
      else origins.delete(key);
  }
  return origins;
}

/** A key, in the version that a record came to it or left it. */
export type Place = Readonly<{ key: string; serial: number }>;

export type Trails = Readonly<Record<"entry" | "exit", (place: Place) => Place>>;

/** Follows the records at `keys` through their changes and moves after version `from`, up to `to`: to where they entered state, or left it. */
export async function trailsBetween(
  workspaceId: string,
  from: number,
  to: number,
  keys: readonly string[],
): Promise<Trails> {
  const waypoints = (await listMoves(workspaceId, from, to)).flatMap(({ key, movedFrom }) => [key, movedFrom!]);
  const revisions: Revision[] = [];
  for (const batch of batches([...new Set([...keys, ...waypoints])])) {
    const where = { workspaceId, key: { in: batch }, fromSerial: { gt: from, lte: to } };
    for (const revision of await db().resourceRevision.findMany({ where, select })) revisions.push(revision);
  }
  revisions.sort((one, other) => one.fromSerial - other.fromSerial);
  const nameOf = ({ key, serial }: Place): string => `${serial} ${key}`;
  const left = new Set(
    revisions.flatMap(({ movedFrom: key, fromSerial: serial }) => (key ? nameOf({ key, serial }) : [])),
  );
  const steps = revisions.map(({ key, movedFrom, fromSerial: serial, untilSerial }) => ({
    start: { key, serial },
    end: untilSerial ? { key, serial: untilSerial } : undefined,
    // What is at a key that a record has just moved away from continues nothing.
    after: movedFrom || !left.has(nameOf({ key, serial })) ? nameOf({ key: movedFrom ?? key, serial }) : "",
  }));

  const [entries, entriesByEnd, exits] = [new Map<string, Place>(), new Map<string, Place>(), new Map<string, Place>()];
  for (const { start, end, after } of steps) {
    const entry = entriesByEnd.get(after) ?? start;
    entries.set(nameOf(start), entry);
    if (end) entriesByEnd.set(nameOf(end), entry);
  }
  for (const { end, after } of steps.toReversed()) if (end) exits.set(after, exits.get(nameOf(end)) ?? end);
  return {
    entry: (place) => entries.get(nameOf(place)) ?? place,
    exit: (place) => exits.get(nameOf(place)) ?? place,
  };
}
