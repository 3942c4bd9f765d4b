import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { db, transaction } from "@/lib/server/database/client";
import type { AuditEntry, Prisma } from "@/lib/server/database/generated/client";
import { type Page, pageQuery } from "@/lib/server/paging";
import { audit } from "./audit";
import { auditSentence } from "./sentences";

const BATCH_SIZE = 1000;
const MOST_ACTORS = 100;
const COLUMNS = ["id", "at", "actor", "token", "action", "workspace", "runId", "detail"] satisfies (keyof AuditEntry)[];

type Auditor = Grant<"server.audit">;

const day = z.iso.date("Write a date as 2026-01-31.").optional();

export const auditFilterSchema = z.object({
  person: z
    .string()
    .trim()
    .toLowerCase()
    .optional()
    .describe("A whole email, which must match exactly, or a part of one"),
  action: z.string().optional(),
  workspace: z.string().optional().describe("A workspace's name, which also finds its rows from before a rename"),
  from: day.describe("The first day, in UTC"),
  to: day.describe("The last day, in UTC"),
});

type Filter = z.output<typeof auditFilterSchema>;

/** `sentence` follows the actor's name. */
export type AuditListing = AuditEntry & Readonly<{ sentence: string }>;

/** A column's values in order. It hops along the column's index, where DISTINCT would read every row. */
async function valuesOf(name: "action" | "actor"): Promise<string[]> {
  const rows = await db().$queryRawUnsafe<{ value: string }[]>(`
    WITH RECURSIVE found (value) AS (
      SELECT min("${name}") FROM "AuditEntry"
      UNION ALL
      SELECT (SELECT min("${name}") FROM "AuditEntry" WHERE "${name}" > value) FROM found WHERE value IS NOT NULL
    )
    SELECT value FROM found WHERE value IS NOT NULL`);
  return rows.map(({ value }) => value);
}

/** A part of an email that few have is rare in the log too, so only the index finds it quickly. */
async function actorsLike(part: string): Promise<Prisma.StringFilter> {
  const actors = (await valuesOf("actor")).filter((actor) => actor.toLowerCase().includes(part));
  return actors.length > MOST_ACTORS ? { contains: part } : { in: actors };
}

async function matching({ person, action, workspace, from, to }: Filter): Promise<Prisma.AuditEntryWhereInput> {
  const current = workspace ? await db().workspace.findUnique({ where: { name: workspace } }) : null;
  return {
    actor: !person ? undefined : z.email().safeParse(person).success ? person : await actorsLike(person),
    action,
    // A name that no workspace has any more still finds what was written under it.
    ...(current ? { workspaceId: current.id } : { workspace }),
    at: { gte: from && `${from}T00:00:00.000Z`, lte: to && `${to}T23:59:59.999Z` },
  };
}

export async function listAudit(_grant: Auditor, filter: Filter, page: Page): Promise<AuditListing[]> {
  const where = await matching(filter);
  const entries = await db().auditEntry.findMany({ where, orderBy: { id: "desc" }, ...pageQuery(page) });
  const workspaces = await db().workspace.findMany({
    where: { id: { in: entries.flatMap(({ workspaceId }) => workspaceId ?? []) } },
    select: { id: true, name: true },
  });
  const names = new Map<string | null, string>(workspaces.map(({ id, name }) => [id, name]));
  const ids = entries.flatMap(({ runId }) => runId ?? []);
  const runs = await db().run.findMany({ where: { id: { in: ids } }, select: { id: true, number: true } });
  return entries.map((entry) => {
    const today = names.get(entry.workspaceId);
    const isRenamed = today && today !== entry.workspace && entry.detail !== `to ${today}`;
    const workspace = `${entry.workspace}${isRenamed ? ` (now ${today})` : ""}`;
    const number = runs.find(({ id }) => id === entry.runId)?.number;
    const run = `${number ? `run ${number}` : "a run"}${entry.workspace ? ` in ${workspace}` : ""}`;
    return { ...entry, sentence: auditSentence(entry.action, { detail: entry.detail, workspace, run }) };
  });
}

/** The actions that the log has, to filter by. */
export const auditActions = (_grant: Auditor): Promise<string[]> => valuesOf("action");

async function* batchesOf(filter: Filter): AsyncGenerator<AuditEntry[]> {
  const wanted = await matching(filter);
  for (let after = 0; ;) {
    const where = { ...wanted, id: { gt: after } };
    const entries = await db().auditEntry.findMany({ where, orderBy: { id: "asc" }, take: BATCH_SIZE });
    if (entries.length === 0) return;
    yield entries;
    after = entries[entries.length - 1].id;
  }
}

async function* asCsv(batches: AsyncIterable<AuditEntry[]>): AsyncGenerator<string> {
  yield stringify([COLUMNS]);
  for await (const entries of batches) {
    yield stringify(entries, {
      columns: COLUMNS,
      escape_formulas: true,
      // Spreadsheets also split at semicolons and bare carriage returns, where a formula could start.
      quoted_string: true,
      cast: { date: (date) => date.toISOString() },
    });
  }
}

async function* asJson(batches: AsyncIterable<AuditEntry[]>): AsyncGenerator<string> {
  let separator = "";
  yield "[";
  for await (const entries of batches) {
    yield separator + entries.map((entry) => `\n${JSON.stringify(entry, COLUMNS)}`).join(",");
    separator = ",";
  }
  yield "\n]\n";
}

/** Oldest first, a batch at a time, so that a large log neither fills memory nor holds the database. */
export async function exportAudit(
  grant: Auditor,
  filter: Filter,
  format: "json" | "csv",
): Promise<AsyncIterable<string>> {
  await transaction((tx) => audit(tx, grant, "audit.export", format));
  return (format === "csv" ? asCsv : asJson)(batchesOf(filter));
}
