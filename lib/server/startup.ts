import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { transaction } from "./database/client";
import { migrate } from "./database/migrate";
import { shortenOldLogs } from "./erasing/long-logs";
import { refuse } from "./errors";
import { log } from "./log";
import { fillHoldings } from "./ownership/holdings";
import { startRetention } from "./retention/settings";
import { settings } from "./settings";
import { keyedHash, keyFile, randomToken } from "./storage/vault";
import { fillSortNames } from "./workspaces/sort-names";

/** The setting that tells which key a database was encrypted with. */
export const KEY_CHECK = "key-check";

const hasKey = (): boolean => Boolean(settings().key) || existsSync(keyFile());

export function requireKey(check: string, data: string): void {
  if (!hasKey())
    refuse("conflict", `${data} is encrypted, but there is no key. Set PLANDOCK_KEY or put back ${keyFile()}.`);
  if (check === keyedHash(KEY_CHECK)) return;
  const source = settings().key ? "PLANDOCK_KEY" : keyFile();
  refuse("conflict", `${data} has another key. The key in ${source} is not the one that it was encrypted with.`);
}

/** With PostgreSQL and PLANDOCK_KEY, nothing is kept on disk. */
export function makeDataFolder(): void {
  const { data, key, databaseUrl } = settings();
  if (key && databaseUrl) return;
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    accessSync(data, constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    refuse("invalid", `Cannot use ${data} as the data folder (${code}). Choose another with --data.`);
  }
}

/** Makes the data folder, the database and the key if they are new, and checks that they belong together. */
export async function openData(): Promise<void> {
  const { data, databaseUrl, logLevel } = settings();
  log().level = logLevel;
  makeDataFolder();
  await migrate();

  await transaction(async (tx) => {
    const check = await tx.setting.findUnique({ where: { name: KEY_CHECK } });
    if (check) return requireKey(check.value, databaseUrl ? "The database" : `The data in ${data}`);
    if (!hasKey()) writeFileSync(keyFile(), `${randomToken()}\n`, { mode: 0o600, flush: true });
    await tx.setting.create({ data: { name: KEY_CHECK, value: keyedHash(KEY_CHECK) } });
    await startRetention(tx);
  });
  await shortenOldLogs();
  await fillHoldings();
  await fillSortNames();
}
