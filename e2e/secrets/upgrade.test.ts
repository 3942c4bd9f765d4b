// leaks-0.1.0.gz is a database in which release 0.1.0 played each of LEAKS, in a workspace named for its position.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { createDatabase, startPostgres } from "@/e2e/lab/postgres.mjs";
import { KEY } from "@/e2e/releases/shared";
import { db } from "@/lib/server/database/client";
import { seenBy, unencryptedData } from "@/lib/server/erasing/testing";
import { readState } from "@/lib/server/history/store";
import { openData } from "@/lib/server/startup";
import { restore } from "@/lib/server/storage/backup";
import { apply, approve, settled, viewRun } from "@/lib/server/testing";
import { runWorker } from "@/lib/worker/worker";
import { LEAKS } from "./leaks";

const workspaceOf = (leak) => db().workspace.findUniqueOrThrow({ where: { name: `leak-${LEAKS.indexOf(leak)}` } });
const runsOf = async (leak) =>
  db().run.findMany({ where: { workspaceId: (await workspaceOf(leak)).id }, orderBy: { number: "asc" } });
const formsOf = async (leak) => leak.forms(await workspaceOf(leak));

/** Without the one field that the upgrade adds. */
async function statesOf(workspace) {
  const states = [];
  for (let serial = 1; serial <= workspace.serial; serial++)
    states.push(
      (await readState(workspace, serial)).records.map((text) => ({ ...JSON.parse(text), concealedPaths: 0 })),
    );
  return states.map((records) => records.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b))));
}
const allStates = async () => Promise.all((await db().workspace.findMany({ orderBy: { name: "asc" } })).map(statesOf));

describe.each(["SQLite", "PostgreSQL"])("what release 0.1.0 let out, on %s", (kind) => {
  const shutdown = new AbortController();
  let data, postgres, worker, admin, before, states;

  beforeAll(async () => {
    data = mkdtempSync(join(tmpdir(), "plandock-test-"));
    const file = join(data, "plandock.db");
    writeFileSync(file, gunzipSync(readFileSync("e2e/secrets/leaks-0.1.0.gz")));
    vi.stubEnv("PLANDOCK_KEY", KEY).stubEnv("PLANDOCK_DATA", data).stubEnv("PLANDOCK_LOG_LEVEL", "warn");
    vi.stubEnv("PLANDOCK_WATCH_SECONDS", "1");
    postgres = kind === "PostgreSQL" && startPostgres();
    if (postgres) vi.stubEnv("DATABASE_URL", await createDatabase(postgres.url));
    globalThis.plandockSingletons?.clear();
    if (postgres) await restore(file);
    await openData();
    await db().driftCheck.deleteMany();
    admin = await db().user.findFirstOrThrow({ where: { role: "admin" } });
    [before, states] = [await unencryptedData(), await allStates()];
    worker = runWorker(shutdown.signal);
    const patiently = { timeout: 80_000, interval: 300 };
    await vi.waitUntil(async () => (await db().run.count({ where: { hasOldCopies: true } })) === 0, patiently);
    // The old copies are deleted after the last run.
    await vi.waitUntil(async () => !(await unencryptedData()).includes("first-passed-on"), patiently);
  });
  afterAll(async () => {
    shutdown.abort();
    await worker;
    await db().$disconnect();
    if (postgres) postgres.stop();
    vi.unstubAllEnvs();
    rmSync(data, { recursive: true });
  });

  test.each(LEAKS)("is gone from the database: $name", async (leak) => {
    const forms = await formsOf(leak);
    const seen = (await Promise.all((await runsOf(leak)).map((run) => seenBy(admin, run)))).join();
    const stored = await unencryptedData();
    expect(forms.some((form) => before.includes(form))).toBe(!leak.wasNotStored);
    expect(forms.filter((form) => stored.includes(form))).toEqual([]);
    expect(forms.filter((form) => seen.includes(form))).toEqual(leak.areForApprovers ? forms : []);
  });

  if (kind === "SQLite")
    test("is in no page of the database's files", async () => {
      const forms = (await Promise.all(LEAKS.map(formsOf))).flat();
      const live = () => readdirSync(data).filter((name) => /^plandock\.db(-wal)?$/.test(name));
      const found = () =>
        live().flatMap((name) => forms.filter((form) => readFileSync(join(data, name)).includes(form)));
      await expect.poll(found, { timeout: 30_000 }).toEqual([]);
    });

  test("leaves every state as it was", async () => expect(await allStates()).toEqual(states));

  test("stays concealed when a plan that waited is applied", async () => {
    const [run] = await runsOf(LEAKS[1]);
    await approve(admin, await viewRun(admin, run));
    await apply(admin, run);
    expect((await settled(admin, run)).status).toBe("applied");
    const stored = await unencryptedData();
    expect((await formsOf(LEAKS[1])).filter((form) => stored.includes(form))).toEqual([]);
  });
});
