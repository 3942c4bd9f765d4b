import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import type { Grant } from "./access/authorize";
import { audit } from "./audit";
import { db, transaction } from "./database/client";
import type { AuditEntry, Prisma } from "./database/generated/client";
import { type Page, pageQuery } from "./paging";

const BATCH_SIZE = 1000;
const COLUMNS = ["id", "at", "actor", "token", "action", "workspace", "runId", "detail"] satisfies (keyof AuditEntry)[];

type Auditor = Grant<"server.audit">;

const day = z.iso.date("Write a date as 2026-01-31.").optional();

export const auditFilterSchema = z.object({
  person: z.string().trim().toLowerCase().optional().describe("An email, or a part of one"),
  action: z.string().optional(),
  workspace: z.string().optional(),
  from: day.describe("The first day, in UTC"),
  to: day.describe("The last day, in UTC"),
});

type Filter = z.output<typeof auditFilterSchema>;

const matching = ({ person, action, workspace, from, to }: Filter): Prisma.AuditEntryWhereInput => ({
  actor: { contains: person },
  action,
  workspace,
  at: { gte: from && `${from}T00:00:00.000Z`, lte: to && `${to}T23:59:59.999Z` },
});

export const listAudit = (_grant: Auditor, filter: Filter, page: Page): Promise<AuditEntry[]> =>
  db().auditEntry.findMany({ where: matching(filter), orderBy: { id: "desc" }, ...pageQuery(page) });

/** The actions and workspaces that the log has, to filter by. */
export async function auditChoices(_grant: Auditor): Promise<Record<"actions" | "workspaces", string[]>> {
  const pairs = await db().auditEntry.groupBy({ by: ["action", "workspace"] });
  const distinct = (column: "action" | "workspace"): string[] =>
    [...new Set(pairs.flatMap((pair) => pair[column] ?? []))].sort();
  return { actions: distinct("action"), workspaces: distinct("workspace") };
}

async function* batchesOf(filter: Filter): AsyncGenerator<AuditEntry[]> {
  for (let after = 0; ;) {
    const where = { ...matching(filter), id: { gt: after } };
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
