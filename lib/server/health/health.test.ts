import { beforeEach, expect, test } from "vitest";
import { missing } from "@/lib/providers/docker/health/health";
import { authorize } from "@/lib/server/access/authorize";
import { db, transaction } from "@/lib/server/database/client";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { saveHost } from "@/lib/server/hosts/hosts";
import { hostFormSchema } from "@/lib/server/hosts/form";
import { readMetrics } from "@/lib/server/metrics";
import { listEverywhere } from "@/lib/server/overview/everywhere";
import { claimJob, LeaseLost } from "@/lib/server/queue/leases";
import { newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { changeVersion } from "./change-version";
import { findWorkloads, storeContact, storeLooks } from "./following";
import { listProblems, workspaceHealth } from "./health";
import { listHealthChanges, recordChange } from "./history";
import { listHostHealth } from "./hosts";
import { fillWorkloads } from "./workloads";
import { judgeVersion } from "./verdict";

withDatabase();
let admin, viewer, lease;
let made = 0;

const everywhere = (actor) => authorize(actor, "server.read", {});
const reading = (workspace) => authorize(admin, "workspace.read", { workspace });
const editHost = async (form) => saveHost(await authorize(admin, "server.settings", {}), hostFormSchema.parse(form));

beforeEach(async () => {
  [admin, viewer] = [await person("admin"), await person("viewer")];
  await db().workspace.updateMany({ data: { restricted: true, archived: true } });
  await editHost({ name: `host-${++made}`, address: `unix:///nonexistent/${made}` });
  lease = await claimJob({ kind: "follow" });
  await storeContact(lease, { engineVersion: "28.0.0" });
});

/** As release 0.1.0 left it: a state, and no row for health. */
async function workspaceWith(attributes = {}, { restricted = false, secret = "" } = {}) {
  const name = await newWorkspace(admin);
  await db().workspace.update({ where: { name }, data: { restricted, hostId: lease.hostId } });
  const record = newRecord(
    "docker_container.web",
    { id: name, name: "web", image: "shop:1", ...attributes },
    { secret },
  );
  await addVersion(name, admin, [{ ...record, objectId: `docker_container ${name}` }]);
  await fillWorkloads();
  return name;
}

const running = {
  ...missing("none"),
  state: "running",
  ports: [{ ip: "0.0.0.0", external: 8123, internal: 80, protocol: "tcp" }],
};

async function see(dockerId, health) {
  const [workload] = await findWorkloads(lease.hostId, { dockerId });
  await storeLooks(lease, [{ workload, health }]);
}

test("a reader learns nothing of a workspace that they may not see, not even that it changed", async () => {
  const [open, hidden] = [await workspaceWith(), await workspaceWith({}, { restricted: true })];
  await see(open, running);
  const grant = await everywhere(viewer);
  const [before, admins] = [await changeVersion(grant), await changeVersion(await everywhere(admin))];
  await see(hidden, missing("serve"));
  await queueRun(admin, hidden, { "main.tf": "" });
  await storeContact(lease, { engineVersion: "28.0.0" });
  expect(await changeVersion(grant)).toBe(before);
  expect(await changeVersion(await everywhere(admin))).not.toBe(admins);
  expect((await listEverywhere(grant, {}, 1)).rows).toMatchObject([{ workspace: open, name: "web", image: "shop:1" }]);
  expect(await listProblems(grant, 5)).toEqual({ count: 0, containers: [] });
  const { containers } = await listProblems(await everywhere(admin), 5);
  expect(containers).toMatchObject([{ workspace: hidden, problem: "missing" }]);

  await queueRun(admin, open, { "main.tf": "" });
  const afterRun = await changeVersion(grant);
  expect(afterRun).not.toBe(before);
  await see(open, missing("serve"));
  expect(await changeVersion(grant)).not.toBe(afterRun);
});

test("metrics count workspaces, containers and hosts, and name none", async () => {
  await see(await workspaceWith(), missing("serve"));
  await see(await workspaceWith(), running);
  const { text } = await readMetrics(await everywhere(viewer));
  for (const line of [
    'workspaces{status="degraded"} 1',
    'containers{problem="missing"} 1',
    'containers{problem="none"} 1',
    `hosts{reachability="reachable"} ${made}`,
  ])
    expect(text).toContain(`plandock_${line}\n`);
  expect(text).not.toMatch(/app-\d|host-\d/);
});

test.each([
  ["name", { name: null, image: "shop:1", ports: running.ports }],
  ["image", { name: "web", image: null }],
  ["ports", { ports: [] }],
])("a secret %s is not shown", async (secret, shown) => {
  const name = await workspaceWith({ ports: [{ external: 8123 }] }, { secret });
  await see(name, running);
  expect((await workspaceHealth(await reading(name))).containers).toMatchObject([shown]);
});

test("rows are stale when their host does not answer, or no worker has heard from it", async () => {
  const name = await workspaceWith();
  await see(name, running);
  await db().host.update({ where: { id: lease.hostId }, data: { seenAt: new Date(Date.now() - 60_000) } });
  const stale = { status: "unreachable", containers: [{ state: "running", stale: true }] };
  expect(await workspaceHealth(await reading(name))).toMatchObject(stale);
  expect(await listHostHealth(await everywhere(viewer))).toMatchObject([{ reachability: "unknown" }]);

  await storeContact(lease, { failure: "tcp://inside gave no answer" });
  expect(await listHostHealth(await everywhere(viewer))).toMatchObject([
    { reachability: "unreachable", failure: null },
  ]);
  expect((await listHostHealth(await everywhere(admin))).at(-1).failure).toBe("tcp://inside gave no answer");
});

test("a new address ends a host's follower, and a new name does not", async () => {
  await editHost({ id: lease.hostId, name: "renamed", address: `unix:///nonexistent/${made}` });
  await storeContact(lease, { engineVersion: "28.0.0" });
  await editHost({ id: lease.hostId, name: "renamed", address: "unix:///nonexistent/other" });
  await expect(storeContact(lease, { engineVersion: "28.0.0" })).rejects.toThrow(LeaseLost);
  expect(await claimJob({ kind: "follow" })).toMatchObject({ hostId: lease.hostId });
});

test("a version has stayed healthy until a problem lasts, and never again", async () => {
  const name = await workspaceWith();
  const verdict = async () => (await db().stateVersion.findFirst({ where: { workspace: { name } } })).stayedHealthy;
  expect(await verdict()).toBeNull();
  await see(name, running);
  await see(name, missing("serve"));
  expect(await verdict()).toBe(true);
  await db().workload.updateMany({ where: { dockerId: name }, data: { incident: { openedAt: 0, isTold: false } } });
  await see(name, missing("serve"));
  await see(name, running);
  expect(await verdict()).toBe(false);
});

test("a version is not blamed for a problem during the next apply, nor for one that it cures", async () => {
  const name = await workspaceWith();
  const verdict = async () => (await db().stateVersion.findFirst({ where: { workspace: { name } } })).stayedHealthy;
  await see(name, running);
  await db().workspace.update({ where: { name }, data: { applyingRunId: "next" } });
  await db().workload.updateMany({ where: { dockerId: name }, data: { incident: { openedAt: 0, isTold: false } } });
  await see(name, missing("serve"));
  expect(await verdict()).toBe(true);

  const { id: workspaceId } = await db().workspace.update({ where: { name }, data: { applyingRunId: null } });
  await db().healthChange.updateMany({ where: { workspaceId }, data: { serial: 0 } });
  await transaction((tx) => judgeVersion(tx, workspaceId));
  expect(await verdict()).toBe(false);
  await see(name, running);
  expect(await verdict()).toBe(true);
});

test("history keeps a hundred changes of each container, for ninety days", async () => {
  const grant = await reading(await workspaceWith());
  const change = (key, serial, at?) => ({ workspaceId: grant.workspace.id, key, serial, at });
  await transaction(async (tx) => {
    await recordChange(tx, change("old", 1, new Date(Date.now() - 91 * 24 * 3600_000)));
    await recordChange(tx, change("quiet", 1));
    for (let serial = 1; serial <= 102; serial++) await recordChange(tx, change("flapping", serial));
  });
  const changes = await listHealthChanges(grant, { take: 1000 });
  expect(changes).toHaveLength(101);
  expect(changes.slice(-2)).toMatchObject([{ address: "flapping", serial: 3 }, { address: "quiet" }]);
});
