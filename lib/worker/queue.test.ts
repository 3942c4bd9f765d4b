import { once } from "node:events";
import { createServer } from "node:http";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { watchContainer } from "@/lib/server/containers/live";
import { db, transaction } from "@/lib/server/database/client";
import { describeDrift, scheduleDriftChecks } from "@/lib/server/drift/drift";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { queueMessage } from "@/lib/server/notifications/queue";
import { ask } from "@/lib/server/queue/questions";
import { sealJson } from "@/lib/server/storage/vault";
import { newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { answers } from "./answers";
import { serveJobs } from "./queue";
import { jobHandlers } from "./worker";

withDatabase();
const until = (read) => expect.poll(read, { timeout: 60_000 });
let admin, gate, open;
let made = 0;

beforeEach(async () => {
  await db().queuedJob.deleteMany();
  admin = await person("admin");
  gate = new Promise((resolve) => (open = resolve));
});

function serve(work = {}) {
  const [handlers, shutdown] = [jobHandlers(8), new AbortController()];
  for (const kind in work) handlers[kind].work = work[kind];
  const serving = serveJobs(handlers, shutdown.signal);
  onTestFinished(() => (open(), shutdown.abort(), serving));
}

const newHost = () =>
  db().host.create({ data: { name: `host-${++made}`, address: "", aliases: [], sealedCredentials: sealJson({}) } });

async function workspaceOn(host, guest?) {
  const name = await newWorkspace(admin);
  const otherHosts = guest && { connect: { id: guest.id } };
  const { id } = await db().workspace.update({ where: { name }, data: { hostId: host.id, otherHosts } });
  await addVersion(name, admin, [newRecord("docker_container.web", { id })]);
  const facts = { key: "docker_container.web", dockerId: id, duty: "serve", isService: false, hidesPorts: false };
  await db().workload.create({ data: { ...facts, outdated: false, workspaceId: id, hostId: (guest ?? host).id } });
  return { id, name, may: (permission) => authorize(admin, permission, { workspace: name }) };
}

test("readers of a silent host delay no reader of a healthy one, even from a workspace that uses both", async () => {
  const [silent, healthy] = [await newHost(), await newHost()];
  const [away, both, well] = [
    await workspaceOn(silent),
    await workspaceOn(healthy, silent),
    await workspaceOn(healthy),
  ];
  vi.spyOn(answers, "container").mockImplementation(async ({ id }) => (id === well.id || (await gate), { found: {} }));
  const read = async ({ may }) => watchContainer(await may("workspace.read"), "docker_container.web");
  const stuck = [away, both].flatMap((workspace) => Array.from({ length: 10 }, () => read(workspace)));
  await until(() => db().queuedJob.count()).toBe(20);
  serve();

  expect(await read(well)).toEqual({ found: {} });
  expect(await db().queuedJob.count({ where: { leaseId: { not: null } } })).toBe(2);
  open();
  expect(await Promise.all(stuck)).toHaveLength(20);
  expect(await db().queuedJob.count()).toBe(0);
});

test.each([
  ["run", 6, ({ name }) => queueRun(admin, name, { "main.tf": "" })],
  ["drift", 2, async ({ may }) => scheduleDriftChecks(await may("workspace.settings"), 60)],
])("%s jobs of a silent host take %i slots, and a healthy host's go past the rest", async (kind, limit, queue) => {
  const [silent, healthy] = [await newHost(), await newHost()];
  for (const host of [...Array(9).fill(silent), healthy]) await queue(await workspaceOn(host));
  const lanes = [];
  serve({ [kind]: ({ lease }) => (lanes.push(lease.lane), gate) });
  await until(() => lanes).toContain(healthy.id);
  expect(lanes.filter((lane) => lane === silent.id)).toHaveLength(limit);
});

test("the runs of the only host may have every slot, and no more", async () => {
  await db().workspace.updateMany({ data: { hostId: null } });
  await db().host.deleteMany();
  const host = await newHost();
  for (let runs = 0; runs < 9; runs++) await queueRun(admin, (await workspaceOn(host)).name, { "main.tf": "" });
  const work = vi.fn(() => gate);
  vi.spyOn(answers, "probe").mockResolvedValue("answered");
  serve({ run: work });
  await until(() => work.mock.calls.length).toBe(8);
  // The question is younger than the ninth run, so the worker has passed that over.
  expect(await ask("probe", host.id, host.id)).toBe("answered");
  expect(work).toHaveBeenCalledTimes(8);
});

test("jobs that one worker after another died at are given up", async () => {
  const { name, may } = await workspaceOn(await newHost());
  const run = await queueRun(admin, name, { "main.tf": "" });
  await scheduleDriftChecks(await may("workspace.settings"), 60);
  const asked = ask("probe", "", "").catch(({ message }) => message);
  await until(() => db().queuedJob.count()).toBe(3);
  await db().queuedJob.updateMany({ data: { attempts: 4 } });
  serve();

  expect(await asked).toMatch("No worker answered");
  await until(async () => (await viewRun(admin, run)).status).toBe("failed");
  const drift = async () => describeDrift(await may("workspace.read"));
  await until(drift).toMatchObject({ checking: false, last: { result: { status: "failed" } } });
  expect(await db().queuedJob.findMany()).toMatchObject([{ kind: "drift", attempts: 0 }]);
});

test("a delivery that fails is tried again later under the same id, until it arrives", async () => {
  const ids = [];
  const receiver = createServer(({ headers }, response) =>
    response.writeHead(ids.push(headers["webhook-id"]) < 3 ? 500 : 200).end(),
  );
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => receiver.close().closeAllConnections());
  const sealedTarget = sealJson({ url: `http://127.0.0.1:${receiver.address().port}`, secret: "whsec_AAAA" });
  await db().webhook.create({ data: { name: "all", format: "json", kinds: ["test"], sealedTarget } });
  await transaction((tx) => queueMessage(tx, { id: "" }, { type: "test", timestamp: "" }));
  // The first wait is so short that it could pass unseen.
  const [{ id }] = await db().queuedJob.updateManyAndReturn({ data: { attempts: 1 } });
  serve();

  for (const [before, minutes] of [1, 5].entries()) {
    await until(() => db().queuedJob.findFirst()).toMatchObject({ leaseId: null, attempts: before + 2 });
    const { dueAt, updatedAt } = await db().queuedJob.findFirst();
    expect(Math.round((dueAt - updatedAt) / 60_000)).toBe(minutes);
    await db().queuedJob.updateMany({ data: { dueAt: new Date(0) } });
  }
  await until(() => db().queuedJob.count()).toBe(0);
  expect(ids).toEqual([id, id, id]);
  expect((await db().webhook.findFirst()).lastResult).toMatchObject({ delivered: true });
});
