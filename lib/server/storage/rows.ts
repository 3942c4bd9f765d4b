// A blob's row, as the database has it.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Transaction } from "@/lib/server/database/client";
import type { Blob } from "@/lib/server/database/generated/client";
import { lending } from "@/lib/server/database/lending";
import { join, sql } from "@/lib/server/database/sql";

/** A redacted form is written in one statement, so a long one is compressed. Neither JSON nor a delta starts with the mark. */
const [LONGEST_PLAIN, PACKED_MARK] = [2 ** 18, "~"];

export const packRedacted = (redacted: string | null): string | null =>
  redacted && redacted.length > LONGEST_PLAIN
    ? PACKED_MARK + deflateRawSync(redacted, { level: 1 }).toString("base64")
    : redacted;

export const unpackRedacted = (stored: string | null): string | null =>
  stored?.startsWith(PACKED_MARK) ? String(inflateRawSync(Buffer.from(stored.slice(1), "base64"))) : stored;

/** A row that someone else has added meanwhile stays. The rows go in order, so that two such statements cannot deadlock. */
export async function insertRows(tx: Transaction, rows: readonly Blob[]): Promise<void> {
  if (rows.length === 0) return;
  await lending((lend) => {
    const values = rows
      .toSorted((one, other) => (one.hash < other.hash ? -1 : 1))
      .map((row) => sql`(${join([row.hash, lend(row.sealed), lend(row.redacted), row.baseHash, row.series])})`);
    return tx.$executeRaw(sql`
      INSERT INTO "Blob" ("hash", "sealed", "redacted", "baseHash", "series") VALUES ${join(values)} ON CONFLICT DO NOTHING`);
  });
}

/** Call it before a new base is inserted: no later edition is to rest on the old one. */
export async function endSeries(tx: Transaction, rows: readonly Blob[]): Promise<void> {
  const ended = rows.flatMap(({ series, baseHash }) => (series && !baseHash ? series : []));
  if (ended.length > 0) await tx.blob.updateMany({ where: { series: { in: ended } }, data: { series: null } });
}
