import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";
import { createDatabase, startPostgres } from "@/e2e/lab/postgres.mjs";
import { startProxy } from "@/e2e/lab/proxy.mjs";
import { container } from "@/e2e/with-worker";
import { auth } from "@/lib/server/access/auth";
import { authorize } from "@/lib/server/access/authorize";
import { tokenActor } from "@/lib/server/accounts/tokens";
import { db } from "@/lib/server/database/client";
import { readState } from "@/lib/server/history/store";
import { credentialsOf } from "@/lib/server/hosts/connections";
import { messageBody } from "@/lib/server/notifications/bodies";
import { readEnvironment } from "@/lib/server/plugins/environment";
import { usablePlugins } from "@/lib/server/plugins/plugins";
import { readRetention } from "@/lib/server/retention/settings";
import { listThreads } from "@/lib/server/runs/comments";
import { exportPlan, planText } from "@/lib/server/runs/export";
import { search } from "@/lib/server/search/search";
import { openData } from "@/lib/server/startup";
import { restore } from "@/lib/server/storage/backup";
import { unsealJson } from "@/lib/server/storage/vault";
import { apply, queueRun, settled, viewRun } from "@/lib/server/testing";
import { runWorker } from "@/lib/worker/worker";
import { KEY, PERSON, RELEASES, volumes } from "./shared";

const workspaceNamed = (name) => db().workspace.findUniqueOrThrow({ where: { name } });
const remembered = async (name) => (await db().setting.findUniqueOrThrow({ where: { name: `fixture-${name}` } })).value;
const runsOf = (name) => db().run.findMany({ where: { workspace: { name } }, orderBy: { number: "asc" } });

describe.each(readdirSync(RELEASES).filter((name) => /^\d/.test(name)))("what release %s wrote", (release) => {
  describe.each(["SQLite", "PostgreSQL"])("on %s", (kind) => {
    const shutdown = new AbortController();
    let data, postgres, proxy, worker, admin, deliveries;
    const reading = ({ id }) => authorize(admin, "run.read", { runId: id });

    beforeAll(async () => {
      resetEngine();
      // Both were asked for, and neither is in its state yet.
      for (const name of ["dropped", "made"]) docker("volume", "create", name);
      data = mkdtempSync(join(tmpdir(), "plandock-test-"));
      const file = join(data, "plandock.db");
      writeFileSync(file, gunzipSync(readFileSync(join(RELEASES, release, "database.gz"))));
      vi.stubEnv("PLANDOCK_KEY", KEY).stubEnv("PLANDOCK_DATA", data).stubEnv("PLANDOCK_LOG_LEVEL", "warn");
      vi.stubEnv("PLANDOCK_WATCH_SECONDS", "1");
      postgres = kind === "PostgreSQL" && startPostgres();
      if (postgres) vi.stubEnv("DATABASE_URL", await createDatabase(postgres.url));
      globalThis.plandockSingletons?.clear();
      if (postgres) await restore(file);
      await openData();

      // A volume made long after it was asked for is someone else's, so this engine dates them back.
      const asked = (await runsOf("app-4")).at(-1).createdAt;
      const made = new Date(asked.getTime() + 10_000).toISOString();
      proxy = await startProxy();
      proxy.rewrite = (content) => content.toString().replace(/(?<="CreatedAt":")[^"]+/, made);

      // The engine and the receiver that it names are gone.
      await db().host.updateMany({ data: { address: proxy.host } });
      deliveries = await db().queuedJob.findMany({ where: { kind: "delivery" } });
      await db().queuedJob.deleteMany({ where: { kind: "delivery" } });
      admin = await db().user.findFirstOrThrow({ where: { role: "admin" } });
      worker = runWorker(shutdown.signal);
    });
    afterAll(async () => {
      shutdown.abort();
      await worker;
      proxy.stop();
      await db().$disconnect();
      if (postgres) postgres.stop();
      vi.unstubAllEnvs();
      rmSync(data, { recursive: true });
    });

    test("has its runs, and the one that waits applies", async () => {
      const runs = await Promise.all((await runsOf("app-2")).map((run) => viewRun(admin, run)));
      expect(runs.map(({ status }) => status)).toEqual(["applied", "applied", "failed", "planned"]);
      expect(planText(await exportPlan(await reading(runs[1])))).toMatch(/"first".*"second"/);
      expect(await listThreads(await reading(runs[3]))).toMatchObject([{ comments: [{ text: "Ready?" }] }]);
      await apply(admin, runs[3]);
      expect(await settled(admin, runs[3])).toMatchObject({ status: "applied", serial: 3 });
      expect((await readState(await workspaceNamed("app-2"), 3)).records.join()).toMatch(/from the workspace.*next/);
    });

    test("has retention off only if it is from before there was any, and can give space back", async () => {
      expect((await readRetention()).isOn).toBe(release !== "0.1.0");
      if (!postgres) expect(await db().$queryRaw`PRAGMA auto_vacuum`).toEqual([{ auto_vacuum: 2n }]);
    });

    test("has its password, token and other secrets", async () => {
      expect((await auth().api.signInEmail({ body: PERSON })).user.email).toBe(PERSON.email);
      expect((await tokenActor(await remembered("token"))).email).toBe(PERSON.email);
      expect(credentialsOf(await db().host.findFirstOrThrow()).logins).toMatchObject([
        { password: "for the registry" },
      ]);
      expect(unsealJson((await db().webhook.findFirstOrThrow()).sealedTarget).secret).toBe(
        await remembered("webhook-secret"),
      );
      expect(await readEnvironment((await workspaceNamed("app-3")).id)).toMatchObject([{ value: "for the plugin" }]);
    });

    test("has its plugin, its plan made elsewhere, and the message about it", async () => {
      expect(await usablePlugins(await workspaceNamed("app-3"))).toMatchObject([{ hashes: ["h1:pinned"] }]);
      const [run] = await runsOf("app-3");
      expect(planText(await exportPlan(await reading(run)))).toMatch(/Made with Terraform.*aws_key_pair\.team/s);
      expect(deliveries.map(({ message }) => messageBody("slack", message))).toEqual([
        expect.stringContaining("app-3"),
      ]);
    });

    test("settles the apply that was cut off", async () => {
      expect((await settled(admin, (await runsOf("app-4")).at(-1))).status).toBe("failed");
      const { hits } = await search(await authorize(admin, "server.read", {}), "docker_");
      expect(hits.map(({ key }) => key).sort()).toEqual([
        "docker_container.web",
        "docker_volume.dropped",
        "docker_volume.made",
      ]);

      const next = await settled(
        admin,
        await queueRun(admin, "app-4", { "main.tf": container("web") + volumes("dropped", "made") }),
      );
      expect(next).toMatchObject({ status: "planned", summary: { add: 1, change: 0, destroy: 0 } });
    });
  });

  test("as a saved plan applies", async () => {
    const cli = folder();
    cpSync(join(RELEASES, release), cli.path, { recursive: true });
    expect(await cli.exits(0, "apply", "saved.plan")).toMatch(/0 added, 2 changed, 0 destroyed.*stage = "next"/);
  });
});
