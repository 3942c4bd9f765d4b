import { groupBy } from "@/lib/config/ordering";
import { db } from "@/lib/server/database/client";

/** For each record that moved after version `from`, up to `to`: the key that it had first, by the key that it has last. */
export async function movesBetween(workspaceId: string, from: number, to: number): Promise<Map<string, string>> {
  const moves = await db().resourceRevision.findMany({
    where: { workspaceId, movedFrom: { not: null }, fromSerial: { gt: from, lte: to } },
    select: { key: true, movedFrom: true, fromSerial: true },
    orderBy: { fromSerial: "asc" },
  });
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
