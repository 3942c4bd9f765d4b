// Prisma and PostgreSQL's driver hold ten copies of what one query reads, so the plan for an apply is read in slices.
import { db } from "@/lib/server/database/client";
import { type Sql, sql } from "@/lib/server/database/sql";
import { settings } from "@/lib/server/settings";
import { PART_BYTES } from "./parts";
import { unsealSlices } from "./vault";

/** SQLite reads the whole row for each one. */
const MOST_SLICES = 16;

async function select<Answer>(runId: string, what: Sql): Promise<Answer> {
  const [row] = await db().$queryRaw<{ answer: Answer }[]>(
    sql`SELECT ${what} AS "answer" FROM "FullPlan" WHERE "runId" = ${runId}`,
  );
  if (!row) throw new Error(`Run ${runId} has no plan to apply.`);
  return row.answer;
}

async function* slicesOf(runId: string, length: number): AsyncGenerator<Buffer> {
  const step = Math.max(PART_BYTES, Math.ceil(length / MOST_SLICES));
  for (let start = 0; start < length; start += step) {
    const slice = sql`substr("sealed", ${start + 1}, ${step})`;
    // Prisma's adapter for SQLite takes bytes only from a column.
    const hex = settings().databaseUrl ? sql`encode(${slice}, 'hex')` : sql`hex(${slice})`;
    yield Buffer.from(await select<string>(runId, hex), "hex");
  }
}

export async function readFullPlan(runId: string): Promise<Buffer> {
  const plan = Buffer.alloc(Number(await select(runId, sql`length("sealed")`)));
  let length = 0;
  for await (const slice of unsealSlices(slicesOf(runId, plan.length))) length += slice.copy(plan, length);
  return plan.subarray(0, length);
}
