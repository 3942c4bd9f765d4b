import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { folder } from "@/e2e/lab/folder";
import { createDatabase, startPostgres } from "@/e2e/lab/postgres.mjs";
import { restore } from "@/lib/server/backup";
import { db } from "@/lib/server/database/client";
import { readState } from "@/lib/server/history/store";
import { openData } from "@/lib/server/startup";
import { apply, viewRun } from "@/lib/server/testing";
import { runWorker } from "@/lib/worker/worker";
import { KEY, RELEASES, settled } from "./shared";

describe.each(readdirSync(RELEASES).filter((name) => /^\d/.test(name)))("what release %s wrote", (release) => {
  test.each(["SQLite", "PostgreSQL"])("opens on %s, and its waiting run applies", async (kind) => {
    const { path } = folder();
    const file = join(path, "plandock.db");
    writeFileSync(file, gunzipSync(readFileSync(join(RELEASES, release, "database.gz"))));
    vi.stubEnv("PLANDOCK_KEY", KEY).stubEnv("PLANDOCK_DATA", path).stubEnv("PLANDOCK_LOG_LEVEL", "warn");
    if (kind === "PostgreSQL") {
      const postgres = startPostgres();
      onTestFinished(postgres.stop);
      vi.stubEnv("DATABASE_URL", await createDatabase(postgres.url));
    }
    globalThis.plandockSingletons?.clear();
    if (kind === "PostgreSQL") await restore(file);
    await openData();
    const shutdown = new AbortController();
    const worker = runWorker(shutdown.signal);
    onTestFinished(async () => void (shutdown.abort(), await worker, await db().$disconnect(), vi.unstubAllEnvs()));

    const admin = await db().user.findFirstOrThrow({ where: { role: "admin" } });
    const runs = await Promise.all(
      (await db().run.findMany({ orderBy: { number: "asc" } })).map((run) => viewRun(admin, run)),
    );
    expect(runs.map(({ status }) => status)).toEqual(["applied", "applied", "failed", "planned"]);
    await apply(admin, runs[3]);
    expect(await settled(admin, runs[3])).toMatchObject({ status: "applied", serial: 3 });
    expect((await readState(await db().workspace.findFirstOrThrow(), 3)).records.join()).toMatch(
      /from the workspace.*next/,
    );
  });

  test("as a saved plan applies", async () => {
    const cli = folder();
    cpSync(join(RELEASES, release), cli.path, { recursive: true });
    expect(await cli.exits(0, "apply", "saved.plan")).toMatch(/0 added, 2 changed, 0 destroyed.*stage = "next"/);
  });
});
