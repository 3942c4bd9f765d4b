import { createRequire } from "node:module";
import Database from "better-sqlite3";
import { explainSqliteFailure } from "@/lib/cli/sqlite-binary";
import { abort } from "@/lib/cli/terraform/abort";

/**
 * Takes a lock that the operating system drops when its process dies, and gives the function that releases it.
 * Node has no call for that, but an exclusive SQLite transaction is just such a lock, on every platform.
 */
export function lockFile(path: string, waitMilliseconds: number): () => void {
  try {
    // Bundled, the package would search for its binary in the wrong place.
    const nativeBinding = createRequire(import.meta.url).resolve("better-sqlite3/build/Release/better_sqlite3.node");
    const database = new Database(path, { nativeBinding, timeout: Math.min(Math.ceil(waitMilliseconds), 2 ** 31 - 1) });
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => database.close();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    abort(
      "Error acquiring the state lock",
      code === "SQLITE_BUSY"
        ? "Another Plandock command is using this state. Let it finish, or wait for it with -lock-timeout=5m."
        : (explainSqliteFailure(cause) ??
            `${path}: ${message}. If nothing else can be using this state, -lock=false goes without the lock.`),
    );
  }
}
