import { test } from "@playwright/test";
import { containerNames, docker, resetEngine } from "@/e2e/lab/engine";
import { createDatabase, startPostgres } from "@/e2e/lab/postgres.mjs";
import { startProxy } from "@/e2e/lab/proxy.mjs";
import { WAITS_UNTIL_TOLD } from "./configurations";
import { approveAndApply, expect, runStatus, signIn } from "./fixtures";
import { startServer, startWorker } from "./server.mjs";

const cleanUps = [];
const kept = (part) => (cleanUps.unshift(() => part.stop()), part);
test.afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});

const health = ({ url }) => fetch(`${url}/api/health`).then(async (reply) => [reply.status, await reply.json()]);

test("on PostgreSQL, a web process and a worker die in mid-apply, and nothing is lost or applied twice", async ({
  page,
}) => {
  resetEngine();
  const [postgres, proxy] = [kept(startPostgres()), kept(await startProxy())];
  const env = {
    DATABASE_URL: await createDatabase(postgres.url),
    DOCKER_HOST: proxy.host,
    PLANDOCK_KEY: "a key that all four processes share",
    PLANDOCK_LEASE_SECONDS: "10",
  };
  // They start, and so migrate, at once.
  const [doomed, survivor] = await Promise.all(
    [0, 1].map(async () => kept(await startServer(env, 0, ["--no-worker"]))),
  );
  expect(await health(survivor)).toEqual([200, { status: "degraded", database: "ok", workers: 0 }]);
  const workers = [kept(startWorker(env)), kept(startWorker(env))];
  await expect.poll(() => health(survivor)).toEqual([200, { status: "ok", database: "ok", workers: 2 }]);

  const email = doomed.addUser("admin");
  const api = survivor.apiAs(email);
  await api.json("POST", "/workspaces", { name: "app" });
  const files = { ...WAITS_UNTIL_TOLD, "data.tf": 'resource "docker_volume" "data" { name = "data" }' };
  const { id } = await api.plan("app", files);
  await signIn(page, doomed, email);
  await page.goto(`${doomed.url}/runs/${id}`);
  const watcher = await page.context().newPage();
  await watcher.goto(`${survivor.url}/runs/${id}`);
  await approveAndApply(page, "Applying");
  await expect(runStatus(watcher)).toHaveText("Applying");
  const steps = () => api.json("GET", `/runs/${id}/events`);
  await expect.poll(steps).toContainEqual(expect.objectContaining({ address: "docker_volume.data", state: "done" }));
  await expect.poll(containerNames).toEqual(["slow"]);

  const appliers = workers.filter((worker) => worker.log().includes('"phase":"apply"'));
  expect(appliers).toHaveLength(1);
  process.kill(doomed.pid, "SIGKILL");
  await appliers[0].stop("SIGKILL");

  await expect(runStatus(watcher)).toHaveText("Failed");
  await expect(watcher.getByText("Done: docker_volume.data.")).toBeAttached();
  const { resources } = await api.json("GET", "/workspaces/app/states/1");
  expect(resources.map(({ instances }) => instances[0].attributes.id)).toEqual([
    docker("inspect", "--format", "{{.Id}}", "slow"),
    "data",
  ]);

  await watcher.goto(`${survivor.url}/runs/${(await api.plan("app", { "data.tf": files["data.tf"] })).id}`);
  await approveAndApply(watcher);
  expect(containerNames()).toEqual([]);
  expect(proxy.calls.filter((call) => /(container|volume)s\/create/.test(call))).toHaveLength(2);
  expect((await api.json("GET", "/workspaces/app/states")).map(({ serial }) => serial)).toEqual([2, 1]);

  const metrics = await fetch(`${survivor.url}/api/metrics`, { headers: { Authorization: `Bearer ${api.token}` } });
  expect(await metrics.text()).toMatch(/runs\{status="failed"\} 1\n.*seconds_count\{kind="page",status="200"\} \d/s);

  postgres.crash();
  expect(await health(survivor)).toEqual([503, { status: "down", database: "down", workers: null }]);
  expect((await api.send("GET", "/workspaces")).status).toBe(503);
  postgres.start();
  expect(await api.plan("app", { "data.tf": files["data.tf"] })).toMatchObject({ status: "unchanged" });
});
