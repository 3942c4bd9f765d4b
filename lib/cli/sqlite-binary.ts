import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const packageFolder = (): string => dirname(createRequire(import.meta.url).resolve("better-sqlite3/package.json"));

/** The CLI's bundle holds the package's JavaScript, which would search for its binary beside the bundle. */
export const sqliteBinary = (): string => join(packageFolder(), "build/Release/better_sqlite3.node");

/** If the error is that SQLite's binary does not load: why, and the command that mends it. */
export function explainSqliteFailure(error: unknown): string | undefined {
  if (!(error instanceof Error) || !error.message.includes("better_sqlite3.node")) return undefined;
  const cause =
    (error as NodeJS.ErrnoException).code === "ERR_DLOPEN_FAILED"
      ? `SQLite's binary was built for another version of Node than ${process.version}, or for another system.`
      : "SQLite has no binary, because the install script of better-sqlite3 did not run. npm 12 blocks it unless it is allowed.";
  // `npm rebuild` needs other arguments for each kind of install, and does nothing while scripts are blocked.
  return `${cause} To download or compile one, run:\n\n  npm run install --prefix "${packageFolder()}"`;
}
