import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { startDraft } from "@/lib/server/drafts/start";
import { requestDriftCheck, describeDrift } from "@/lib/server/drift/drift";
import { findLastApplied, readOutputs, readResources } from "@/lib/server/history/versions";
import { addWebhook } from "@/lib/server/notifications/webhooks";
import { cancelRun } from "@/lib/server/runs/apply";
import { listEvents } from "@/lib/server/runs/events";
import { describeFiles } from "@/lib/server/runs/files";
import { decideWatch } from "@/lib/server/runs/watch";
import { apply, approve, person, viewRun } from "@/lib/server/testing";
import { setWatchSettings } from "@/lib/server/workspaces/settings";
import { containerNames, docker } from "./lab/engine";
import { problems, withWorker } from "./with-worker";

const team = withWorker();
beforeEach(() => void vi.stubEnv("PLANDOCK_WATCH_SECONDS", "0"));

/** A bad release outlives the check just after its start, so that only the watch can catch it. */
const release = (version, rest = "", body = "") => `
  resource "docker_container" "app" {
    name    = "app"
    image   = "alpine:3.22"
    command = ["sh", "-c", "echo ${version} > /data/file; test ${version} = bad || exec sleep 600; echo no luck; sleep 1; exit 3"]
    stop_signal = "SIGKILL"
    ${body}
  }
  output "version" { value = "${version}" }
  ${rest}`;

const on = (permission, { id }, actor = team.admin) => authorize(actor, permission, { runId: id });
const watchFor = async (watchSeconds, leavesFailure = false) =>
  setWatchSettings(await team.may("workspace.settings"), { watchSeconds, leavesFailure });
const decide = async (run, decision, actor = team.admin) => decideWatch(await on("run.decide", run, actor), decision);
const appId = () => docker("inspect", "--format", "{{.Id}} {{.State.Running}}", "app");
const stored = ({ id }) => db().run.findUniqueOrThrow({ where: { id } });

/** While there is another approver, the admin cannot approve their own runs. */
async function visitor(role) {
  const user = await person(role);
  onTestFinished(async () => void (await db().user.update({ where: { id: user.id }, data: { disabled: true } })));
  return user;
}

async function start(text) {
  const run = await team.plan(text);
  expect(run.status, problems(run)).toBe("planned");
  await approve(team.admin, run, { acceptsDataLoss: true });
  await apply(team.admin, run);
  return run;
}

async function watched(text) {
  const run = await start(text);
  await expect.poll(async () => (await viewRun(team.admin, run)).stage, { timeout: 60_000 }).toBe("watch");
  return run;
}

async function running(text) {
  const first = await team.applied(team.plan(text));
  return { first, old: appId() };
}

test("with nothing set, a release is watched for 30 s with its outputs redacted, and can be kept sooner", async () => {
  await running(release("one"));
  vi.stubEnv("PLANDOCK_WATCH_SECONDS", "");
  const run = await watched(release("two", 'output "key" {\n value = "hunter2-key"\n sensitive = true\n}'));
  const condition = async () => (await listEvents(await on("run.read", run))).find(({ kind }) => kind === "condition");
  await expect.poll(condition, { timeout: 20_000 }).toMatchObject({ address: "docker_container.app", secondsLeft: 30 });
  const progress = JSON.stringify((await stored(run)).progress);
  expect(progress).toContain('"two"');
  expect(progress).not.toContain("hunter2");

  const canceler = await on("run.cancel", run);
  await decide(run, "keep");
  await expect(cancelRun(canceler)).rejects.toThrow(/already chosen to keep|just changed/);
  expect(await team.settled(run)).toMatchObject({ status: "applied", undone: false, stage: null });
  expect(containerNames()).toEqual(["app"]);
  await expect(decide(run, "undo")).rejects.toThrow("not being watched");
});

test("of two people who decide at once, one counts, and only that one is audited", async () => {
  const { old } = await running(release("one"));
  await watchFor(600);
  const [run, other] = [await watched(release("two")), await visitor("approver")];
  const [undo, keep] = await Promise.allSettled([decide(run, "undo"), decide(run, "keep", other)]);
  const isUndone = undo.status === "fulfilled";
  expect((isUndone ? keep : undo).reason.message).toContain("has already chosen");
  expect(await team.settled(run)).toMatchObject({ status: isUndone ? "failed" : "applied", undone: isUndone });
  expect(appId() === old).toBe(isUndone);
  const rows = await db().auditEntry.findMany({ where: { runId: run.id, action: { in: ["run.keep", "run.undo"] } } });
  expect(rows.map(({ actor }) => actor)).toEqual([(isUndone ? team.admin : other).email]);
});

test("a first apply has nothing to go back to, and a cancel undoes a later one", async () => {
  await watchFor(600);
  const first = await watched(release("one"));
  await expect(decide(first, "undo")).rejects.toThrow("nothing to go back to");
  await decide(first, "keep");
  await team.settled(first);
  const old = appId();

  // To leave a failed release in place is not to leave one that was called off.
  await watchFor(600, true);
  const run = await watched(release("two"));
  await cancelRun(await on("run.cancel", run));
  await expect
    .poll(() => viewRun(team.admin, run), { timeout: 60_000 })
    .toMatchObject({ status: "failed", undone: true });
  expect(appId()).toBe(old);
});

test("after an undo the workspace is that of the run before, and state has what had to stay", async () => {
  const good = release("one", 'resource "terraform_data" "a" { count = 2 }');
  const { first, old } = await running(good);
  await watchFor(3);
  const moved = `resource "terraform_data" "b" { count = 3 }
    moved {
      from = terraform_data.a
      to   = terraform_data.b
    }
    resource "docker_volume" "data" { name = "written" }`;
  const mount = 'volumes {\n volume_name = docker_volume.data.name\n container_path = "/data"\n}';
  const run = await team.settled(start(release("bad", moved, mount)));
  expect(run).toMatchObject({ status: "failed", undone: true, serial: 2 });
  expect(appId()).toBe(old);

  const grant = await team.may("workspace.plan");
  expect((await readResources(grant, 2)).map(({ key }) => key).sort()).toEqual([
    "docker_container.app",
    "docker_volume.data",
    "terraform_data.a[0]",
    "terraform_data.a[1]",
  ]);
  expect(
    await db().resourceRevision.count({ where: { workspaceId: grant.workspace.id, movedFrom: { not: null } } }),
  ).toBe(0);
  expect(await readOutputs(grant)).toMatchObject([["version", { text: "one" }]]);
  expect((await findLastApplied(grant.workspace)).id).toBe(first.id);
  expect((await startDraft(grant, { destroy: false })).upload.id).toBe((await stored(first)).uploadId);
  await requestDriftCheck(grant);
  await expect.poll(async () => (await describeDrift(grant)).last?.result.status, { timeout: 60_000 }).toBe("clean");

  expect(await team.changes(await team.plan(good))).toEqual({ "docker_volume.data": "destroy" });
  const next = await team.plan(release("bad", moved, mount));
  expect((await describeFiles(await on("run.read", next))).lastApplied.id).toBe(first.id);
  const causes = (await team.review(next)).causes["docker_container.app"];
  expect(causes).toContainEqual(expect.objectContaining({ kind: "edit", attribute: "command" }));

  const logs = async (role) => (await viewRun(await visitor(role), run)).diagnostics.map(({ log }) => log).join("");
  expect(await logs("approver")).toContain("no luck");
  expect(await logs("planner")).toBe("");
});

test("a workspace can leave a failed release in place, and to say so makes its plans stale", async () => {
  await running(release("one"));
  const waiting = await team.plan(release("two"));
  await watchFor(3, true);
  expect((await viewRun(team.admin, waiting)).status).toBe("stale");
  expect(await team.settled(start(release("bad")))).toMatchObject({ status: "failed", undone: false });
  expect(appId()).toMatch(/false$/);
  expect(containerNames()).toEqual(["app"]);
});

test("an undo that fails says what does not run, in state and to a webhook too", async () => {
  const received = [];
  const receiver = createServer(async (request, response) => (received.push(await json(request)), response.end()));
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void receiver.close());
  const target = {
    name: "test",
    format: "json",
    kinds: ["run.needs-approval", "run.applied", "run.failed"],
    url: `http://127.0.0.1:${receiver.address().port}`,
    workspace: team.workspace,
  };
  await addWebhook(await authorize(team.admin, "server.settings", {}), target);

  const port = 'ports {\n internal = 80\n external = 8471\n ip = "127.0.0.1"\n}';
  const { old } = await running(release("one", "", port));
  await watchFor(600);
  const run = await watched(release("two"));
  docker("run", "--detach", "--name", "squatter", "--publish", "127.0.0.1:8471:80", "alpine:3.22", "sleep", "600");
  await decide(run, "undo");
  const ended = await team.settled(run);
  expect(ended).toMatchObject({ status: "failed", undone: true, partlyUndone: true });
  expect(problems(ended)).toContain("docker_container.app could not be put back, and does not run.");
  expect(appId()).toBe(old.replace("true", "false"));
  const grant = await team.may("workspace.read");
  expect(JSON.stringify(await readResources(grant, grant.workspace.serial))).toContain(old.split(" ")[0]);
  await expect
    .poll(() => received.find(({ type }) => type === "run.failed")?.data, { timeout: 30_000 })
    .toMatchObject({
      error: expect.any(String),
      undo: { cause: "request", isWhole: false, objects: [{ runs: "none" }] },
    });
});

test("a plan says that a container stops only if it runs", async () => {
  await running(release("one"));
  await watchFor(5);
  const outlook = { watch: { seconds: 5 }, restarts: { some: ["docker_container.app"] }, exceptions: [] };
  expect((await team.plan(release("two"))).outlook).toMatchObject(outlook);
  docker("stop", "app");
  expect((await team.plan(release("two"))).outlook).toMatchObject({ restarts: { count: 0 }, noUndo: "nothing-well" });
});
