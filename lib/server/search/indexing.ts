import { groupBy } from "@/lib/collections/maps";
import type { NewRecord } from "@/lib/jobs/state";
import { searchFacts } from "@/lib/review/search-facts";
import { batches } from "@/lib/server/database/batches";
import type { Transaction } from "@/lib/server/database/client";
import { findable } from "./terms";

/** Brings the index up to a new version, which holds just these records. */
export async function indexAddresses(
  tx: Transaction,
  workspaceId: string,
  serial: number,
  records: readonly NewRecord[],
): Promise<void> {
  const stored = await tx.address.findMany({
    where: { workspaceId, goneAt: null },
    select: { key: true, words: true, codes: true },
  });
  const unclaimed = new Map(stored.map((row) => [row.key, row]));
  const facts = searchFacts(records.map(({ redacted }) => redacted));
  const changed = records.flatMap(({ redacted: { key } }, index) => {
    const row = { workspaceId, key, facts: facts[index], ...findable(key, facts[index]) };
    const old = unclaimed.get(key);
    unclaimed.delete(key);
    return old?.words === row.words && old.codes === row.codes ? [] : row;
  });
  for (const data of batches(changed)) {
    await tx.address.deleteMany({ where: { workspaceId, key: { in: data.map(({ key }) => key) } } });
    await tx.address.createMany({ data });
  }

  const destinations = new Map(records.map(({ movedFrom, redacted: { key } }) => [movedFrom, key]));
  for (const [movedTo, gone] of groupBy(unclaimed.keys(), (key) => destinations.get(key))) {
    for (const keys of batches(gone))
      await tx.address.updateMany({ where: { workspaceId, key: { in: keys } }, data: { goneAt: serial, movedTo } });
  }
}
