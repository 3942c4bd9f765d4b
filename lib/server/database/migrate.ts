import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { BUSY_TIMEOUT_MS, databaseFile } from "./client";

export function migrate(): void {
  const folder = join(settings().home, "prisma/migrations/sqlite");
  const migrations = readdirSync(folder).sort();
  const database = new Database(databaseFile(), { timeout: BUSY_TIMEOUT_MS });
  const applyMissing = database.transaction(() => {
    const applied = database.pragma("user_version", { simple: true }) as number;
    if (applied > migrations.length)
      refuse("conflict", `${databaseFile()} was written by a newer Plandock. Upgrade to open it.`);
    for (const name of migrations.slice(applied)) database.exec(readFileSync(join(folder, name), "utf8"));
    database.pragma(`user_version = ${migrations.length}`);
  });
  try {
    // Prisma's SQL rebuilds tables, and its own pragma does nothing inside a transaction.
    database.pragma("foreign_keys = OFF");
    applyMissing.immediate();
  } finally {
    database.close();
  }
}
