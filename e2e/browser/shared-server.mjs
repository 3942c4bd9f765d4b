import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { apiClient, startServer } from "./server.mjs";

/** Starting a server takes longer than most tests do, so they share one, whose database goes back to how it began. */
export async function startSharedServer() {
  const server = await startServer();
  const database = new Database(join(server.data, "plandock.db"), { timeout: 60_000 });
  database.pragma("foreign_keys = OFF");
  const tables = database
    .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('Worker', 'sqlite_sequence')")
    .pluck()
    .all();
  const rowsOf = (table) => database.prepare(`SELECT * FROM "${table}"`).all();
  const insert = (table, row) =>
    database.prepare(`INSERT INTO "${table}" VALUES (${Object.keys(row).map(() => "?")})`).run(Object.values(row));
  const atStart = tables.map((table) => [table, rowsOf(table)]);
  const isBusy = () => database.prepare("SELECT 1 FROM QueuedJob WHERE kind <> 'follow'").get() !== undefined;
  let logStart = 0;

  const done = new Map();
  /** Runs an admin command the first time, and later only puts back the rows that it made. */
  function once(key, written, command) {
    if (done.has(key)) {
      const { rows, output } = done.get(key);
      for (const [table, row] of rows) insert(table, row);
      return output;
    }
    const before = new Set(written.flatMap(rowsOf).map(({ id }) => id));
    const output = command();
    const rows = written.flatMap((table) => rowsOf(table).flatMap((row) => (before.has(row.id) ? [] : [[table, row]])));
    done.set(key, { rows, output });
    return output;
  }

  return {
    ...server,
    log: () => server.log().slice(logStart),
    addUser: (role, email = `${role}@example.com`) =>
      once(`${email} ${role}`, ["User", "Account"], () => server.addUser(role, email)),
    apiAs(email, pollMs = 300) {
      const owner = database.prepare("SELECT id FROM User WHERE email = ?").pluck().get(email);
      const held = rowsOf("ApiToken").filter(({ userId }) => userId === owner).length;
      const token = once(`${owner} ${held}`, ["ApiToken"], () => server.admin(["add-token", email]));
      return apiClient(server.url, token, pollMs);
    },
    /** False if the worker still has something to do, so that the next test needs a server of its own. */
    async reset() {
      for (let tries = 0; tries < 30 && isBusy(); tries++) await sleep(100);
      if (isBusy()) return false;
      const restore = database.transaction(() => {
        for (const [table] of atStart) database.exec(`DELETE FROM "${table}"`);
        for (const [table, rows] of atStart) for (const row of rows) insert(table, row);
        // The follower starts again, on an engine that has been reset.
        database.exec("UPDATE QueuedJob SET leaseId = NULL");
      });
      restore.immediate();
      logStart = server.log().length;
      return true;
    },
    stop: () => (database.close(), server.stop()),
  };
}
