// For what Prisma's queries cannot say, such as an order by a part of a JSON column. The SQL must suit both databases.
import { settings } from "@/lib/server/settings";
import { db, type Transaction } from "./client";
import { Prisma } from "./generated/client";

export type Sql = Prisma.Sql;

export const { sql, raw, join, empty } = Prisma;

export const allOf = (conditions: readonly (Sql | false | undefined)[]): Sql =>
  sql`(${join([sql`TRUE`, ...conditions.flatMap((condition) => (condition ? sql`(${condition})` : []))], " AND ")})`;

export const contains = (text: Sql, part: string): Sql =>
  sql`${text} LIKE ${`%${part.replace(/[!%_]/g, "!$&")}%`} ESCAPE '!'`;

/** A field of an item of a JSON array, as text. One path takes half the time of two steps. */
export const fieldOfItem = (array: Sql, index: number, field: string): Sql =>
  sql`(${array} ${raw(settings().databaseUrl ? `#>> '{${index},${field}}'` : `->> '$[${index}].${field}'`)})`;

/** A table with a `value` for each item of a JSON array. */
export const itemsOf = (array: Sql): Sql =>
  settings().databaseUrl ? sql`json_array_elements(${array})` : sql`json_each(${array})`;

/** For IN. A list of any length is one value this way, which Prisma passes on far sooner than thousands. */
export function listOf(texts: readonly string[]): Sql {
  const json = JSON.stringify(texts);
  return settings().databaseUrl
    ? sql`(SELECT json_array_elements_text(CAST(CAST(${json} AS TEXT) AS json)))`
    : sql`(SELECT value FROM json_each(${json}))`;
}

/** `rows` starts at FROM. */
export async function countRows(rows: Sql, from: Transaction = db()): Promise<number> {
  const [{ count }] = await from.$queryRaw<{ count: bigint }[]>(sql`SELECT count(*) AS "count" ${rows}`);
  return Number(count);
}
