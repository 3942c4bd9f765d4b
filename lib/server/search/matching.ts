// The SQL that matches an address `a` with a term. Its workload `l`, if it has one, gives what state does not know: the port
// that Docker picked at the last start.
import { allOf, contains, itemsOf, join, type Sql, sql } from "@/lib/server/database/sql";
import { isEveryAddress, type PortQuery } from "./ports";
import type { Term } from "./query";

const ports = sql`l."health" -> 'ports'`;

export const isDown = sql`coalesce(l."health" ->> 'state' <> 'running' AND json_array_length(${ports}) = 0, FALSE)`;

/** Null where health does not know them, or the container is down. */
export const livePorts = sql`CASE WHEN NOT l."hidesPorts" AND NOT ${isDown} THEN ${ports} END`;

function hasPort({ ip, external, internal, protocol }: PortQuery): Sql {
  const addresses = ["", "0.0.0.0", "::", ...(ip === "localhost" ? ["127.0.0.1", "::1"] : [ip])];
  // Both databases keep JSON as it was written, and looking at that text is far quicker than parsing it.
  const mayHave = contains(sql`CAST(l."health" AS TEXT)`, `"external":${external}`);
  return sql`${mayHave} AND NOT l."hidesPorts" AND EXISTS (SELECT 1 FROM ${itemsOf(ports)} p WHERE ${allOf([
    sql`CAST(p.value ->> 'external' AS INTEGER) = ${external}`,
    internal !== undefined && sql`CAST(p.value ->> 'internal' AS INTEGER) = ${internal}`,
    !!protocol && sql`p.value ->> 'protocol' = ${protocol}`,
    !isEveryAddress(ip) && sql`coalesce(p.value ->> 'ip', '') IN (${join(addresses)})`,
  ])})`;
}

/** 0 if the address has the term's port or problem, 1 if it last had that port, 2 if it only mentions the term, and else null. */
export function rankOf({ words, codes, port, problem }: Term): Sql {
  const [inWords, inCodes] = [contains(sql`a."words"`, words), contains(sql`a."codes"`, codes)];
  if (port)
    return sql`CASE WHEN ${hasPort(port)} THEN 0
      WHEN ${inCodes} AND ${livePorts} IS NULL THEN CASE WHEN ${isDown} THEN 1 ELSE 0 END
      WHEN ${inWords} THEN 2 END`;
  const mention = sql`WHEN ${inWords} OR ${inCodes} THEN 2`;
  if (!problem) return sql`CASE ${mention} END`;
  const troubled = sql`SELECT "workspaceId", "key" FROM "Workload" WHERE "problem" = ${problem} AND NOT "outdated"`;
  return sql`CASE WHEN (a."workspaceId", a."key") IN (${troubled}) THEN 0 ${mention} END`;
}
