import Database from "better-sqlite3";
import { explainSqliteFailure, sqliteBinary } from "@/lib/cli/sqlite-binary";
import { abort } from "@/lib/cli/terraform/abort";

/**
 * Takes a lock that the operating system drops when its process dies, and gives the function that releases it.
 * Node has no call for that, but an exclusive SQLite transaction is just such a lock, on every platform.
 */
export function lockFile(path: string, waitMilliseconds: number): () => void {
  try {
    const timeout = Math.min(Math.ceil(waitMilliseconds), 2 ** 31 - 1);
    const database = new Database(path, { nativeBinding: sqliteBinary(), timeout });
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
