// Copies every row between a SQLite file and a PostgreSQL database of the same version. The file describes the tables.
import { once } from "node:events";
import type { Database } from "better-sqlite3";
import pg from "pg";
import { withoutNul, WRITE_LOCK } from "./postgres";

const BATCH_ROWS = 200;
const BATCH_BYTES = 16 * 2 ** 20;

type Column = Readonly<{ name: string; type: string }>;
type Table = Readonly<{ name: string; columns: readonly Column[] }>;

const quoted = (name: string): string => `"${name}"`;
const listed = (columns: readonly Column[]): string => columns.map(({ name }) => quoted(name)).join();

/** Each table comes after those that it refers to. */
function tablesOf(file: Database): Table[] {
  const ordered = new Map<string, Table>();
  function add(name: string): void {
    for (const { table } of file.pragma(`foreign_key_list(${quoted(name)})`) as { table: string }[])
      if (table !== name) add(table);
    ordered.set(name, { name, columns: file.pragma(`table_info(${quoted(name)})`) as Column[] });
  }
  const names = file.prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  for (const name of names.pluck().all()) add(name as string);
  return [...ordered.values()];
}

/** A PostgreSQL column, as Prisma writes it to SQLite. */
function asInSqlite({ name, type }: Column): string {
  if (type === "DATETIME") return `to_char(${quoted(name)}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"+00:00"')`;
  return quoted(name) + ({ BOOLEAN: "::int", JSONB: "::text" }[type] ?? "");
}

/** A row may be a whole upload, so none is kept once `take` has had it. */
async function eachRow(client: pg.Client, text: string, take: (row: unknown[]) => void): Promise<void> {
  const query = new pg.Query({ text, rowMode: "array" } as pg.QueryArrayConfig);
  query.on("row", (row) => {
    try {
      take(row);
    } catch (error) {
      query.removeAllListeners("row").emit("error", error);
    }
  });
  await once(client.query(query.on("error", () => {})), "end");
}

export async function copyFromPostgres(client: pg.Client, file: Database): Promise<void> {
  file.exec("BEGIN; PRAGMA defer_foreign_keys = ON");
  for (const { name, columns } of tablesOf(file)) {
    const insert = file.prepare(`INSERT INTO ${quoted(name)} (${listed(columns)}) VALUES (${columns.map(() => "?")})`);
    await eachRow(client, `SELECT ${columns.map(asInSqlite)} FROM public.${quoted(name)}`, (row) => insert.run(row));
  }
  file.exec("COMMIT");
}

function* inBatches(rows: Iterable<unknown[]>): Generator<unknown[][]> {
  let [batch, bytes]: [unknown[][], number] = [[], 0];
  for (const row of rows) {
    bytes += row.reduce((sum: number, value) => sum + ((value as Buffer | null)?.length ?? 0), 0);
    if (batch.push(row) < BATCH_ROWS && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Replaces what the database holds, all or nothing. PostgreSQL reads SQLite's forms of times, flags and JSON. */
export async function copyToPostgres(file: Database, client: pg.Client): Promise<void> {
  const tables = tablesOf(file);
  await client.query(`BEGIN; SET LOCAL search_path = public; SELECT pg_advisory_xact_lock(${WRITE_LOCK});
    TRUNCATE ${tables.map(({ name }) => quoted(name))}`);
  for (const { name, columns } of tables) {
    const rows = file.prepare<[], unknown[]>(`SELECT ${listed(columns)} FROM ${quoted(name)} ORDER BY rowid`).raw();
    for (const batch of inBatches(rows.iterate())) {
      const places = batch.map((row, at) => `(${row.map((_, index) => `$${at * row.length + index + 1}`)})`);
      await client.query(
        `INSERT INTO ${quoted(name)} (${listed(columns)}) VALUES ${places}`,
        batch.flat().map(withoutNul),
      );
    }
    if (columns.some((column) => column.name === "id" && column.type === "INTEGER"))
      await client.query(`SELECT setval(pg_get_serial_sequence($1, 'id'), max(id)) FROM ${quoted(name)}`, [
        quoted(name),
      ]);
  }
  await client.query("COMMIT");
}
