import { execFileSync } from "node:child_process";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { revertTo } from "@/lib/server/history/revert";
import { ask } from "@/lib/server/queue/questions";
import { discardRun } from "@/lib/server/runs/apply";
import { insertSnapshot } from "@/lib/server/snapshots/records";
import { restoreSnapshot, snapshotsForRevert } from "@/lib/server/snapshots/restore-runs";
import { describeSnapshots } from "@/lib/server/snapshots/run-snapshots";
import { deleteSnapshot, listSnapshots, requestSnapshot, volumeSize } from "@/lib/server/snapshots/snapshots";
import { apply, approve, newWorkspace } from "@/lib/server/testing";
import { containerNames, docker } from "./lab/engine";
import { container, problems, withWorker } from "./with-worker";

const team = withWorker();
let name;
beforeEach(() => {
  vi.stubEnv("PLANDOCK_WATCH_SECONDS", "0");
  name = `data-${team.workspace}`;
});

const address = "docker_volume.data";
const mount = (volume) => `volumes {\n volume_name = ${volume}\n container_path = "/data"\n}\nstop_signal = "SIGKILL"`;
const stack = ({ volume = "", app = "", script = "true" } = {}) => `
  resource "docker_volume" "data" {
    name = "${name}"
    ${volume}
  }
  resource "docker_container" "app" {
    name    = "app"
    image   = "alpine:3.22"
    command = ["sh", "-c", "${script}; exec sleep 600"]
    ${mount("docker_volume.data.name")}
    ${app}
  }`;
const relabelled = 'labels {\n label = "a"\n value = "b"\n}';

const sh = (script) => docker("exec", "app", "sh", "-ec", script);
const reader = () => team.may("workspace.read");
const snapshots = async () => listSnapshots(await reader());
const restore = async ({ id }, into = address) =>
  restoreSnapshot(await team.may("workspace.plan"), { snapshotId: id, address: into });
const volumes = () => docker("volume", "ls", "--quiet").split("\n");
const contentOf = ({ id }) =>
  docker("run", "--rm", "-v", `plandock-snapshot-${id}:/s`, "alpine:3.22", "cat", "/s/file");

async function ship(planned, status = "applied") {
  const run = await team.settled(planned);
  expect(run.status, problems(run)).toBe("planned");
  await approve(team.admin, run, { acceptsDataLoss: true });
  await apply(team.admin, run);
  const ended = await team.settled(run);
  expect(ended.status, problems(ended)).toBe(status);
  return ended;
}

async function taken() {
  const { id } = await requestSnapshot(await team.may("workspace.snapshot"), address);
  const find = async () => (await snapshots()).find((one) => one.id === id);
  await expect.poll(async () => (await find()).status, { timeout: 60_000 }).not.toBe("queued");
  return find();
}

function expectNoHelpers() {
  expect(containerNames().join()).not.toContain("plandock");
  expect(docker("images")).not.toContain("plandock");
}

test("an erased volume comes back with its owners, modes, links, devices and capabilities", async () => {
  await ship(team.plan(stack()));
  sh(`cd /data; mkdir -p deep/empty; echo one > deep/file; ln deep/file hard; ln -s /etc/passwd absolute
    ln -s ../../../out deep/climbs; mkfifo pipe; mknod null c 1 3; echo > suid; echo > .wh.x; echo > "$(printf 'caf\\351')"
    echo > capable; chown 70:71 . deep suid; chown -h 5:6 absolute; chmod 4750 suid; chmod 2700 .; chmod 1777 deep/empty`);
  const capable = `${docker("volume", "inspect", "--format", "{{.Mountpoint}}", name)}/capable`;
  execFileSync("/usr/sbin/setcap", ["cap_net_raw+ep", capable]);
  const listing = () => sh("cd /data; find . | sort | xargs stat -c '%N %F %u:%g %a %h %t:%T %Y'; cat hard");
  const before = listing();

  const erasing = await ship(team.plan(stack({ volume: relabelled })));
  expect(sh("ls -A /data; echo newer > /data/file")).toBe("");
  const [snapshot] = (await describeSnapshots(await authorize(team.admin, "run.read", { runId: erasing.id }))).taken;
  expect(Math.round((Date.parse(snapshot.expiresAt) - Date.parse(snapshot.createdAt)) / 86_400_000)).toBe(7);

  expect(await ship(restore(snapshot))).toMatchObject({ kind: "restore" });
  expect(listing()).toBe(before);
  expect(String(execFileSync("/usr/sbin/getcap", [capable]))).toContain("cap_net_raw=ep");
  expect(contentOf((await snapshots())[0])).toBe("newer");
  expectNoHelpers();
  expect((await team.plan(stack({ volume: relabelled }))).status).toBe("unchanged");
});

test("with no room nothing is erased and no part of a snapshot stays, unless the run asks for none", async () => {
  const folder = `${docker("info", "--format", "{{.DockerRootDir}}")}/volumes`;
  expect(folder).toContain(process.env.PLANDOCK_LAB);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=12m", "tmpfs", folder]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", folder]));
  await ship(team.plan(stack()));
  sh("head -c 8000000 /dev/urandom > /data/file");
  const [sum, known] = [sh("md5sum /data/file"), volumes()];

  vi.stubEnv("PLANDOCK_WATCH_SECONDS", "1");
  const run = await ship(team.plan(stack({ volume: relabelled })), "failed");
  expect(problems(run)).toMatch(/No snapshot could be taken: .*no space left/s);
  expect(sh("md5sum /data/file")).toBe(sum);
  expect(volumes()).toEqual(known);
  expect(await taken()).toMatchObject({ status: "failed", failure: expect.stringContaining("no space left") });

  await ship(team.plan("", { options: { snapshots: "none" } }));
  expect(volumes()).not.toContain(name);
  expect((await snapshots()).map(({ status }) => status)).toEqual(["failed"]);
});

test("an undo brings an erased volume back with its data, keeps what the new one got, and takes back a restore that fails", async () => {
  const script = "test -e /data/poison && sleep 1 && exit 3";
  await ship(team.plan(stack({ script })));
  sh("touch /data/poison");
  const poisoned = await taken();
  sh("rm /data/poison; echo good > /data/file");
  vi.stubEnv("PLANDOCK_WATCH_SECONDS", "3");

  const job = `resource "docker_container" "job" {
    name     = "job"
    image    = "alpine:3.22"
    command  = ["sh", "-c", "echo bad > /data/file"]
    must_run = false
    attach   = true
    ${mount("docker_volume.data.name")}
  }`;
  const broken = stack({ volume: relabelled, script: "sleep 1; exit 3", app: "depends_on = [docker_container.job]" });
  const bad = await ship(team.plan(`${broken}\n${job}`), "failed");
  expect(bad.undone).toBe(true);
  expect(sh("cat /data/file")).toBe("good");
  expect((await snapshots()).slice(0, 2).map(contentOf)).toEqual(["bad", "good"]);
  expect((await ship(restore(poisoned), "failed")).undone).toBe(true);
  expect(sh("ls /data")).toBe("file");
  expectNoHelpers();

  // The newest one holds the poison that the undo took away.
  const [poison, overwritten] = await snapshots();
  expect(poison.reason).toBe("undone");
  const { serial } = (await reader()).workspace;
  expect(await snapshotsForRevert(await reader(), serial - 1)).toMatchObject([{ id: overwritten.id }]);
});

test("an undo keeps what the new container wrote to an anonymous volume", async () => {
  await ship(team.plan(stack()));
  vi.stubEnv("PLANDOCK_WATCH_SECONDS", "3");
  const writing = stack({
    app: 'volumes { container_path = "/own" }',
    script: "echo new > /own/file; sleep 1; exit 3",
  });
  expect((await ship(team.plan(writing), "failed")).undone).toBe(true);
  expect((await snapshots()).map(contentOf)).toEqual(["new"]);
});

test("a container that goes early with its volume has its anonymous volumes kept and erased in Finish", async () => {
  const app = 'volumes { container_path = "/own" }';
  await ship(team.plan(stack({ app })));
  const own = sh("echo own > /own/file; grep -o 'volumes/[0-9a-f]\\{64\\}' /proc/self/mountinfo").split("/")[1];
  vi.stubEnv("PLANDOCK_WATCH_SECONDS", "1");
  expect(volumes()).toContain(own);
  await ship(team.plan(stack({ app, volume: relabelled })));
  expect(volumes()).not.toContain(own);
  expect(contentOf((await snapshots())[0])).toBe("own");
});

test("a run can keep the volumes of what it replaces, and a revert restores them whatever their lifecycle", async () => {
  const settings = {
    volume: "lifecycle { prevent_destroy = true }",
    app: "lifecycle { create_before_destroy = true }",
  };

  await ship(team.plan(stack({ ...settings, script: "test -e /data/file || echo old > /data/file" })));
  await ship(team.plan(stack({ script: "echo migrated > /data/file" }), { options: { snapshots: "replaced" } }));
  const [offer] = await snapshotsForRevert(await reader(), 1);
  expect(offer).toMatchObject({ address, reason: "replaced", isGone: false });
  await expect
    .poll(async () => (await volumeSize(await reader(), address)).found, { timeout: 60_000 })
    .toBe("migrated\n".length);

  await ship(revertTo(await team.may("workspace.plan"), 1, [offer.id]));
  expect(sh("cat /data/file")).toBe("old");
  expect(contentOf((await snapshots())[0])).toBe("migrated");
});

test("a snapshot that waited for an apply is not offered as the version before, and can be deleted once no run needs it", async () => {
  await ship(team.plan(stack({ script: "echo old > /data/file" })));
  const run = await team.plan(stack({ script: "echo migrated > /data/file" }));
  const keeper = await team.may("workspace.snapshot");
  await approve(team.admin, run);
  await apply(team.admin, run);
  const snapshot = await taken();
  expect(await snapshotsForRevert(await reader(), 1)).toMatchObject([{ id: snapshot.id, serial: 2 }]);

  const waiting = await team.settled(restore(snapshot));
  await expect(deleteSnapshot(keeper, snapshot.id)).rejects.toThrow(`Run ${waiting.number} restores this snapshot`);
  await discardRun(await authorize(team.admin, "run.discard", { runId: waiting.id }));
  await deleteSnapshot(keeper, snapshot.id);
  expect(await snapshots()).toEqual([]);
  await expect.poll(() => volumes().join(), { timeout: 60_000 }).not.toContain(snapshot.id);
});

test("an anonymous volume that holds something is kept too, and can be restored into a named one", async () => {
  const anonymous = ["/data", "/unused"].map((path) => `volumes { container_path = "${path}" }`).join("\n");
  await ship(team.plan(container("app", anonymous)));
  sh("echo kept > /data/file");
  await ship(team.plan(stack()));
  const [snapshot, ...others] = await snapshots();
  expect(others).toEqual([]);
  expect(problems(await team.settled(restore(snapshot, snapshot.address)))).toContain("declare no volume");
  await ship(restore(snapshot));
  expect(sh("cat /data/file")).toBe("kept");
});

test("no workspace can mount, manage or adopt a snapshot, and no other can list or restore it", async () => {
  await ship(team.plan(stack()));
  const snapshot = await taken();
  const { id: hostId } = await db().host.findFirstOrThrow();
  expect(JSON.stringify(await ask("objects", hostId, hostId))).not.toContain("plandock-snapshot");

  team.workspace = await newWorkspace(team.admin);
  const volume = `"plandock-snapshot-${snapshot.id}"`;
  for (const text of [
    container("other", mount(volume)),
    `resource "docker_volume" "v" { name = ${volume} }`,
    `resource "docker_volume" "v" {}\nimport {\n to = docker_volume.v\n id = ${volume}\n}`,
  ])
    expect(problems(await team.plan(text))).toContain("That is a snapshot");
  const late = `resource "terraform_data" "name" { input = ${volume} }\n${container("other", mount("terraform_data.name.output"))}`;
  await ship(team.plan(late), "failed");
  expect(containerNames()).toEqual(["app"]);
  expect(await snapshots()).toEqual([]);
  await expect(restore(snapshot)).rejects.toThrow("no such snapshot");
  await expect(deleteSnapshot(await team.may("workspace.snapshot"), snapshot.id)).rejects.toThrow("no such snapshot");
});

test("a snapshot goes when it expires, and so does all that a crash left of one", async () => {
  await ship(team.plan(stack()));
  const [old, removed] = [await taken(), await taken()];
  const waiting = await team.settled(restore(removed));
  docker("volume", "rm", `plandock-snapshot-${removed.id}`);
  const app = docker("inspect", "--format", "{{.Id}} {{.State.StartedAt}}", "app");
  expect(problems(await ship(waiting, "failed"))).toContain("does not have this snapshot");
  expect(docker("inspect", "--format", "{{.Id}} {{.State.StartedAt}}", "app")).toBe(app);

  // As a worker that died in mid-copy leaves things, with the workspace's lock still held.
  const { workspaceId, hostId } = await db().snapshot.findUniqueOrThrow({ where: { id: old.id } });
  const lock = (applyingRunId) => db().workspace.update({ where: { id: workspaceId }, data: { applyingRunId } });
  await lock(waiting.id);
  const cut = await insertSnapshot(db(), { workspaceId, hostId, key: address, reason: "erased", status: "taking" });
  const helper = `plandock-helper-${cut.id}`;
  docker("tag", "alpine:3.22", helper);
  docker("create", "--name", `${helper}-write`, "-v", `plandock-snapshot-${cut.id}:/volume`, helper, "none");
  await db().queuedJob.update({ where: { snapshotId: old.id }, data: { dueAt: new Date() } });
  await lock(null);

  const jobs = () => db().queuedJob.count({ where: { snapshotId: { in: [old.id, cut.id] } } });
  await expect.poll(jobs, { timeout: 60_000 }).toBe(0);
  expect(volumes().join()).not.toMatch(new RegExp(`${old.id}|${cut.id}`));
  expectNoHelpers();
  await expect(restore(old)).rejects.toThrow("may have expired");
});
