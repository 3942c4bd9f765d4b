import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { db } from "./database/client";
import { migrate } from "./database/migrate";
import { refuse } from "./errors";
import { settings } from "./settings";
import { keyedHash, keyFile, randomToken } from "./vault";

/** Makes the data folder, the database and the key if they are new, and checks that they belong together. */
export async function openData(): Promise<void> {
  const { data, key } = settings();
  mkdirSync(data, { recursive: true, mode: 0o700 });
  migrate();

  await db().$transaction(async (tx) => {
    const check = await tx.setting.findUnique({ where: { name: "key-check" } });
    if (!key && !existsSync(keyFile())) {
      if (check)
        refuse(
          "conflict",
          `The data in ${data} is encrypted, but there is no key. Set PLANDOCK_KEY or put back ${keyFile()}.`,
        );
      writeFileSync(keyFile(), `${randomToken()}\n`, { mode: 0o600, flush: true });
    }
    const value = keyedHash("key-check");
    if (!check) await tx.setting.create({ data: { name: "key-check", value } });
    else if (check.value !== value) {
      refuse(
        "conflict",
        `The key in ${key ? "PLANDOCK_KEY" : keyFile()} is not the one that the data in ${data} was encrypted with. Start with the original key.`,
      );
    }
  });
}
