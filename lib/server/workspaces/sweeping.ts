// Deletes a workspace's runs and history, a bounded step at a time. Between two steps, every version that is left is whole.
import type { Transaction } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { join, raw, type Sql, sql } from "@/lib/server/database/sql";
import { settings } from "@/lib/server/settings";

/** Any one of these fills a step. SQLite overwrites what it deletes, so bytes count too. */
const [ROWS_IN_A_STEP, RUNS_IN_A_STEP, BYTES_IN_A_STEP] = [2000, 20, 4 * 2 ** 20];

/** The tables with many rows for one run, which it can be read without. */
const BULK = ["RunEvent", "Comment", "JournalEntry"];
const REST = ["Approval", "Objection", "Sighting", "FullPlan", "KeptChanges", "OutputRead"];

/** The tables that grow with a workspace's age or its state, and that name no version which must then exist. */
const GROWING = ["Address", "HealthChange", "Snapshot", "ImageUpdate", "PolicyException", "PolicyBreach"];

/** Yields the share of a step that each statement has used. */
type Sweep = AsyncGenerator<number>;

async function* sweepRows(tx: Transaction, table: string, which: Sql): Sweep {
  const [from, place] = [raw(`FROM "${table}"`), raw(settings().databaseUrl ? "ctid" : "rowid")];
  const some = sql`SELECT ${place} ${from} WHERE ${which} LIMIT ${ROWS_IN_A_STEP}`;
  yield (await tx.$executeRaw(sql`DELETE ${from} WHERE ${place} IN (${some})`)) / ROWS_IN_A_STEP;
}

/** Newest first, as a run needs only earlier ones. A run goes in the same step as its plan, approvals and objections. */
async function* sweepRuns(tx: Transaction, workspaceId: string, spared: string): Sweep {
  const bytesIn = (table: string): Sql =>
    raw(`coalesce((SELECT octet_length("sealed") FROM "${table}" WHERE "runId" = r."id"), 0)`);
  const newest = await tx.$queryRaw<{ id: string; bytes: number | bigint }[]>(sql`
    SELECT "id", ${bytesIn("FullPlan")} + ${bytesIn("KeptChanges")} AS "bytes" FROM "Run" r
    WHERE "workspaceId" = ${workspaceId} AND "id" <> ${spared} ORDER BY "number" DESC LIMIT ${RUNS_IN_A_STEP}`);
  const ids: string[] = [];
  let bytes = 0;
  for (const run of newest) {
    if (bytes >= BYTES_IN_A_STEP) break;
    ids.push(run.id);
    bytes += Number(run.bytes);
  }
  if (ids.length === 0) return;
  const ofThese = sql`"runId" IN (${join(ids)})`;
  for (const table of BULK) yield* sweepRows(tx, table, ofThese);
  await deleteRuns(tx, ids);
  yield Math.max(ids.length / RUNS_IN_A_STEP, bytes / BYTES_IN_A_STEP);
}

/** Prisma's own join would look at every row of each table. */
async function deleteRuns(tx: Transaction, ids: readonly string[]): Promise<void> {
  for (const table of REST) await tx.$executeRaw(sql`DELETE FROM ${raw(`"${table}"`)} WHERE "runId" IN (${join(ids)})`);
  await tx.run.deleteMany({ where: { id: { in: [...ids] } } });
}

async function* sweepAll(tx: Transaction, { id, serial }: Workspace): Sweep {
  const own = sql`"workspaceId" = ${id}`;
  for (const table of GROWING) yield* sweepRows(tx, table, own);
  yield* sweepRows(tx, "OutputRead", sql`"sourceId" = ${id}`);
  // The latest version, which is empty, stays to the end with its run. A workspace that is brought back goes on from it.
  yield* sweepRows(tx, "StateVersion", sql`${own} AND "serial" < ${serial} ORDER BY "serial"`);
  yield* sweepRows(tx, "ResourceRevision", own);
  const latest = await tx.stateVersion.findFirst({ where: { workspaceId: id } });
  yield* sweepRuns(tx, id, latest?.runId ?? "");
  yield* sweepRows(tx, "Upload", sql`${own} AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "uploadId" = "Upload"."id")`);
  if (!latest) return;
  for (const table of BULK) yield* sweepRows(tx, table, sql`"runId" = ${latest.runId}`);
  await tx.stateVersion.deleteMany({ where: { workspaceId: id } });
  await deleteRuns(tx, [latest.runId]);
  await tx.upload.deleteMany({ where: { workspaceId: id } });
}

/**
 * True if that was the last step, whose transaction must then delete the workspace. A statement that leaves rows behind has filled
 * the step, so none runs before those ahead of it are done.
 */
export async function sweepStep(tx: Transaction, workspace: Workspace): Promise<boolean> {
  let used = 0;
  for await (const share of sweepAll(tx, workspace)) if ((used += share) >= 1) return false;
  return true;
}
