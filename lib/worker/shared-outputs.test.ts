import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { Evaluation } from "@/lib/evaluation/evaluation";
import { evaluateLine } from "@/lib/evaluation/jobs/console";
import { checkDrift } from "@/lib/evaluation/jobs/drift";
import { secretsOfLog } from "@/lib/evaluation/jobs/live";
import { plan } from "@/lib/evaluation/jobs/plan";
import { encodeState } from "@/lib/evaluation/state";
import { decodeState } from "@/lib/jobs/state";
import { authorize } from "@/lib/server/access/authorize";
import { listAudit } from "@/lib/server/audit/log";
import { db } from "@/lib/server/database/client";
import { requestChanges } from "@/lib/server/gate/approvals";
import { revertTo } from "@/lib/server/history/revert";
import { readState } from "@/lib/server/history/store";
import { lastApplied, readResources } from "@/lib/server/history/versions";
import { addAlias, listAliases, removeAlias } from "@/lib/server/outputs/aliases";
import { replanReader } from "@/lib/server/outputs/replan";
import { describeRunOutputs, listNamedReads } from "@/lib/server/outputs/run-outputs";
import { shareOutputs, stopSharing } from "@/lib/server/outputs/shares";
import { listReaders, listSources } from "@/lib/server/outputs/standing";
import { newProject, promoteTo, rowOf } from "@/lib/server/projects/testing";
import { claimJob } from "@/lib/server/queue/leases";
import { discardRun } from "@/lib/server/runs/apply";
import { readReview } from "@/lib/server/runs/details";
import { readEarlierRuns } from "@/lib/server/runs/earlier";
import { listEvents } from "@/lib/server/runs/events";
import { inputsOf } from "@/lib/server/runs/inputs";
import { finishApply, finishPlan } from "@/lib/server/runs/results";
import { apply, approve, claimRun, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { readSource } from "@/lib/server/uploads/sources";
import { renameWorkspace, setArchived } from "@/lib/server/workspaces/settings";
import { lockWorkspace } from "@/lib/server/workspaces/workspaces";
import { startGitServer } from "./git/testing/server";
import { connectTo, poll, runsOf, withAnswers } from "./git/testing/workspaces";
import { holding } from "./held-lease";
import { loadJob } from "./jobs";
import { workOn } from "./runs";
import { takeTo } from "./testing";

withDatabase();
const git = await startGitServer();
afterAll(() => git.stop());

let admin, planner, proxy, shop;
beforeAll(async () => void ([admin, planner] = [await person("admin"), await person("planner")]));
beforeEach(async () => {
  [proxy, shop] = [await newWorkspace(admin), await newWorkspace(admin)];
  await shipProxy();
  await share(proxy, shop);
});

const settings = (workspace) => authorize(admin, "workspace.settings", { workspace });
const reading = (run, actor = admin) => authorize(actor, "run.read", { runId: run.id });
const share = async (source, reader, includesSensitive = false) =>
  shareOutputs(await settings(source), { readerId: (await rowOf(reader)).id, includesSensitive });
const withdraw = async () => stopSharing(await settings(proxy), { readerId: (await rowOf(shop)).id });
const restrict = (name) => db().workspace.update({ where: { name }, data: { restricted: true } });

const proxyFiles = ({ network = "edge", port = 80, token = "hunter2-token" } = {}) => ({
  "main.tf": `
    output "network" { value = "${network}" }
    output "port" { value = ${port} }
    output "token" { value = nonsensitive(sensitive("${token}")) }`,
});
const shipProxy = (outputs?) => takeTo("applied", admin, queueRun(planner, proxy, proxyFiles(outputs)));

const byName = (name) => `backend = "remote"\nconfig = { organization = "acme", workspaces = { name = "${name}" } }`;
const shopFiles = ({
  source = byName(proxy),
  input = "data.terraform_remote_state.proxy.outputs.network",
  more = "",
}) => ({
  "main.tf": `data "terraform_remote_state" "proxy" {\n${source}\n}
    resource "terraform_data" "web" { input = ${input} }
    output "seen" { value = terraform_data.web.output }
    ${more}`,
});
const runShop = (status, files = {}, request?) =>
  takeTo(status, admin, queueRun(planner, shop, shopFiles(files), request));
const errorOf = async (files) =>
  (await runShop("failed", files)).diagnostics.find(({ severity }) => severity === "error");
const plannedInput = async (run) =>
  (await readReview(await reading(run))).changes
    .find(({ key }) => key === "terraform_data.web")
    .rows.find(({ path }) => path === "input").after.text;
const statusOf = async (run) => (await viewRun(admin, run)).status;
const notesOf = async (run) => (await listEvents(await reading(run))).flatMap(({ note }) => note ?? []).join("\n");

/** Does the reader's job if it is ready, and gives the runs that this made, oldest first. */
async function replan(name = shop) {
  const { id, runCount } = await rowOf(name);
  const lease = await claimJob({ readerId: id });
  if (lease) await replanReader(lease);
  return (await runsOf(name)).filter(({ number }) => number > runCount).reverse();
}

async function evaluationOf(run) {
  const { job, workspace } = await loadJob(inputsOf(run));
  const evaluation = new Evaluation(job, { reporter: { event() {} }, signal: new AbortController().signal });
  return { evaluation, workspace, state: await readState(workspace, workspace.serial) };
}

async function startApply(run) {
  await approve(admin, run);
  await apply(admin, run);
}

describe("reading", () => {
  test("a plan reads by name, by prefix or with defaults, and records the version", async () => {
    const run = await runShop("planned");
    expect(await plannedInput(run)).toBe("edge");
    expect((await describeRunOutputs(await reading(run))).reads).toMatchObject([
      {
        addresses: ["data.terraform_remote_state.proxy"],
        names: ["network"],
        source: { name: proxy, serial: 1, run: { number: 1 } },
      },
    ]);
    const source = `backend = "remote"
      workspace = "${proxy.slice(4)}"
      config = { workspaces = [{ prefix = "app-" }] }
      defaults = { network = "unused", zone = "a" }`;
    const input =
      '"${data.terraform_remote_state.proxy.outputs.network}-${data.terraform_remote_state.proxy.outputs["zone"]}"';
    const second = await runShop("planned", { source, input });
    expect(await plannedInput(second)).toBe("edge-a");
    expect((await describeRunOutputs(await reading(second))).reads[0].names).toEqual(["network", "zone"]);
  });

  test("a workspace that does not share is refused in the same words as one that does not exist", async () => {
    const hidden = await newWorkspace(admin);
    await restrict(hidden);
    const [unshared, absent] = [await errorOf({ source: byName(hidden) }), await errorOf({ source: byName("nobody") })];
    expect(absent.detail).toContain('No workspace named "nobody" shares its outputs');
    expect(unshared.summary).toBe(absent.summary);
    expect(unshared.detail.replace(hidden, "nobody")).toBe(absent.detail);
    await share(hidden, shop);
    expect((await errorOf({ source: byName(hidden) })).detail).toContain("Nothing has been applied");
  });

  test("sensitive outputs come only if they are shared too, and stay concealed", async () => {
    const input = '"key=${try(data.terraform_remote_state.proxy.outputs.token, "none")}"';
    const without = await runShop("planned", { input });
    expect(await plannedInput(without)).toBe("key=none");
    expect(without.diagnostics).toMatchObject([{ summary: "Sensitive outputs are not shared" }]);
    const prying = await runShop("failed", { input: 'lookup(data.terraform_remote_state.proxy.outputs, "absent")' });
    expect(JSON.stringify(prying.diagnostics)).toContain("Sensitive outputs are not shared");
    expect(JSON.stringify(prying.diagnostics)).not.toContain("token");

    await share(proxy, shop, true);
    expect(await statusOf(without)).toBe("stale");
    const run = await runShop("applied", { input });
    const resources = await readResources(await reading(run), 1);
    expect(JSON.stringify([run, await readReview(await reading(run)), resources])).not.toContain("hunter2");
    expect((await readState(await rowOf(shop), 1)).records.join()).toContain("key=hunter2-token");

    // A program may print the secret without the text around it.
    await runShop("applied", {
      input: '"user=shop password=${data.terraform_remote_state.proxy.outputs.token} port=1"',
    });
    const { evaluation, state } = await evaluationOf(await lastApplied(await rowOf(shop)));
    const { id } = decodeState(state).records.get("terraform_data.web").attributes as never;
    expect((await secretsOfLog(evaluation, id, state))["found"]).toContain("hunter2-token");

    const waiting = await runShop("planned");
    await share(proxy, shop, false);
    expect(await notesOf(waiting)).toContain("stopped sharing its sensitive outputs");

    // A destroy makes do with what state has, first without the sensitive output and then without any.
    const secret = { input: "data.terraform_remote_state.proxy.outputs.token" };
    await runShop("planned", secret, { options: { mode: "destroy" } });
    await withdraw();
    const destroy = await runShop("applied", secret, { options: { mode: "destroy" } });
    expect(JSON.stringify([destroy, await readReview(await reading(destroy))])).not.toContain("hunter2");
    expect((await errorOf(secret)).summary).toBe("Unable to find remote state");
  });

  test("a mapped backend reads the workspace, and its credentials reach no page", async () => {
    const source = (more = "") => `backend = "s3"
      config = { bucket = "states", key = "proxy.tfstate", region = "eu-west-1", secret_key = "hunter2-key" }\n${more}`;
    const refused = await errorOf({ source: source() });
    expect(refused.detail).toContain('s3 (bucket = "states", key = "proxy.tfstate")');
    await addAlias(await settings(proxy), { backend: "s3", settings: { bucket: "states", key: "proxy.tfstate" } });
    expect((await errorOf({ source: source('workspace = "staging"') })).detail).toContain('workspace = "staging"');

    const deferred = await runShop("planned", { source: source("depends_on = [terraform_data.first]"), more: FIRST });
    const run = await runShop("applied", { source: source() });
    const grant = await reading(run);
    const shown = [
      refused,
      await readReview(await reading(deferred)),
      await readResources(grant, 1),
      await readSource(grant, grant.run.uploadId, "main.tf"),
    ];
    for (const part of shown) expect(JSON.stringify(part)).toContain("proxy.tfstate");
    expect(JSON.stringify(shown)).not.toContain("hunter2");

    const waiting = await runShop("planned", { source: source(), more: FIRST });
    await removeAlias(await settings(proxy), (await listAliases(await settings(proxy)))[0].key);
    expect(await statusOf(waiting)).toBe("stale");
  });

  test("a local path is only ever looked up among the mappings, and must mean one workspace", async () => {
    const source = 'backend = "local"\nconfig = { path = "./net/state.json" }';
    const state = {
      version: 4,
      serial: 1,
      lineage: "x",
      resources: [],
      outputs: { network: { value: "", type: "string" } },
    };
    const files = { ...shopFiles({ source }), "net/state.json": JSON.stringify(state) };
    const run = await takeTo("failed", admin, queueRun(planner, shop, files));
    expect(run.diagnostics[0].detail).toContain("The server reads no backend");

    const twin = await newWorkspace(admin);
    for (const name of [proxy, twin])
      await addAlias(await settings(name), { backend: "local", settings: { path: "net/state.json" } });
    expect(await plannedInput(await runShop("planned", { source }))).toBe("edge");
    await share(twin, shop);
    expect((await errorOf({ source })).summary).toBe("Ambiguous remote state");
  });

  test("a mapping keeps no password, even in the audit log", async () => {
    const grant = await settings(proxy);
    await addAlias(grant, {
      backend: "http",
      settings: { address: "https://ci:hunter2@states.test/proxy/?token=hunter2" },
    });
    await expect(addAlias(grant, { backend: "s3", settings: { bucket: "b" } })).rejects.toThrow("Give the key.");
    expect(await listAliases(grant)).toMatchObject([{ settings: { address: "https://states.test/proxy" } }]);
    expect(JSON.stringify(await listAudit(undefined, { workspace: proxy }, 1))).not.toContain("hunter2");
    const source = 'backend = "http"\nconfig = { address = "https://other:secret@states.test/proxy" }';
    expect(await plannedInput(await runShop("planned", { source }))).toBe("edge");
  });

  test("a read that waits for the apply is checked in the plan where it can be, and recorded either way", async () => {
    const waits = `${byName("nobody")}\ndepends_on = [terraform_data.first]`;
    expect((await errorOf({ source: waits, more: FIRST })).summary).toBe("Unable to find remote state");

    const more = `resource "terraform_data" "name" { input = "${proxy}" }`;
    const run = await runShop("applied", { source: byName("${terraform_data.name.output}"), more });
    expect(String((await readState(await rowOf(shop), 1)).outputs)).toContain("edge");
    expect((await describeRunOutputs(await reading(run))).reads).toMatchObject([{ names: ["network"] }]);
    await shipProxy({ network: "front" });
    expect(await replan()).toHaveLength(1);
  });

  test("the console, a drift check, a plan-only run, a revert and a destroy all work", async () => {
    await runShop("applied");
    const { evaluation, state } = await evaluationOf(await lastApplied(await rowOf(shop)));
    expect(await evaluateLine(evaluation, state, "data.terraform_remote_state.proxy.outputs.port")).toEqual({
      text: "80",
    });
    expect(await checkDrift(evaluation, state)).toEqual({ status: "clean" });
    await runShop("applied", { input: '"fixed"' });
    await shipProxy({ network: "front" });
    expect(await plannedInput(await runShop("previewed", {}, { planOnly: true }))).toBe("front");
    const revert = revertTo(await authorize(planner, "workspace.plan", { workspace: shop }), 1);
    expect(await plannedInput(await takeTo("applied", admin, revert))).toBe("front");

    await runShop("applied", {}, { options: { mode: "destroy" } });
    await shipProxy({ network: "back" });
    expect(await replan()).toEqual([]);
  });

  test("a circle is refused by name, and so is reading oneself", async () => {
    const third = await newWorkspace(admin);
    await share(shop, third);
    await expect(share(third, proxy)).rejects.toThrow(`circle: ${third} → ${proxy} → ${shop} → ${third}.`);
    await expect(share(shop, shop)).rejects.toThrow("cannot read its own outputs");
    expect((await errorOf({ source: byName(shop) })).summary).toBe("Cycle of shared outputs");
  });
});

const FIRST = 'resource "terraform_data" "first" {}';

describe("a change of outputs", () => {
  test("names its readers, plans them again, and is the cause there", async () => {
    await runShop("applied");
    const unused = await takeTo("planned", admin, queueRun(planner, proxy, proxyFiles({ port: 81 })));
    expect((await describeRunOutputs(await reading(unused))).readers).toEqual([]);
    const ahead = await takeTo("planned", admin, queueRun(planner, proxy, proxyFiles({ network: "front" })));
    expect((await describeRunOutputs(await reading(ahead))).readers).toMatchObject([
      { name: shop, names: ["network"] },
    ]);

    const change = await shipProxy({ network: "front" });
    await shipProxy({ network: "front", port: 81 });
    const run = await takeTo("planned", admin, (await replan())[0]);
    expect(run).toMatchObject({ createdBy: "Plandock", message: "Follow the shared output network" });
    expect(run.sentences[0]).toContain('data.terraform_remote_state.proxy.outputs.network changed: "edge" → "front"');
    expect((await describeRunOutputs(await reading(run))).reads).toMatchObject([
      { source: { serial: 3 }, changes: [{ name: "network", run: { id: change.id } }] },
    ]);
    expect((await describeRunOutputs(await reading(change))).readers).toMatchObject([{ run: { id: run.id } }]);
    expect(await listReaders(await settings(proxy))).toMatchObject([
      { name: shop, standing: { changed: ["network"] } },
    ]);
  });

  test("names no workspace to someone who may not see it", async () => {
    await addAlias(await settings(proxy), { backend: "consul", settings: { path: "edge" } });
    await runShop("applied", { source: 'backend = "consul"\nconfig = { path = "edge" }' });
    const change = await shipProxy({ network: "front" });
    const run = await takeTo("planned", admin, (await replan())[0]);
    expect((await listNamedReads(planner, [run])).get(run.id)).toMatchObject([{ source: { name: proxy } }]);
    await restrict(proxy);
    expect((await listNamedReads(planner, [run])).size).toBe(0);
    const grant = await reading(run, planner);
    const shown = [await describeRunOutputs(grant), await viewRun(planner, run), await readReview(grant)];
    const text = JSON.stringify([shown, await listEvents(grant), await listSources(grant as never)]);
    expect(text).not.toContain(proxy);
    expect(text).not.toContain(change.id);

    await db().workspace.update({ where: { name: proxy }, data: { restricted: false } });
    await restrict(shop);
    expect(await describeRunOutputs(await reading(change, planner))).toEqual({
      reads: [],
      readers: [],
      hiddenReaders: 1,
    });
  });

  test("makes stale only the plans that use it, and each comes back with its files, authors and objections", async () => {
    await runShop("applied");
    const mine = await runShop("planned", { more: FIRST }, { message: "Mine" });
    const other = await runShop("planned", { input: "data.terraform_remote_state.proxy.outputs.port" });
    await requestChanges(await authorize(admin, "run.approve", { runId: mine.id }), {
      digest: mine.digest,
      reason: "No",
    });
    await shipProxy({ network: "front" });
    expect(await notesOf(mine)).toContain("Since this plan was made, the shared output network changed.");

    const made = await replan();
    expect(made).toMatchObject([{ message: "Mine", basedOnId: mine.id, createdById: null }]);
    expect(made[0].authorIds).toContain(planner.id);
    expect((await takeTo("planned", admin, made[0])).tally.objections).toHaveLength(1);
    expect(await statusOf(other)).toBe("planned");
  });

  test("while a plan is being made leaves it stale, and planned again", async () => {
    const run = await queueRun(planner, shop, shopFiles({}));
    const lease = await claimRun(run.id);
    const { evaluation, state, workspace } = await evaluationOf(run);
    const result = await plan(evaluation, state, run.options, await readEarlierRuns(run));
    await shipProxy({ network: "front" });
    expect(await replan()).toEqual([]);
    await finishPlan(lease, workspace.revision, result);
    expect(await statusOf(run)).toBe("stale");
    expect(await replan()).toMatchObject([{ basedOnId: run.id }]);
  });

  test("stops an apply that no worker has begun", async () => {
    const run = await runShop("planned");
    await startApply(run);
    await shipProxy({ network: "front" });
    expect(await replan()).toEqual([]);
    await holding(await claimRun(run.id), (held) => workOn(held, new AbortController().signal));
    expect(await viewRun(admin, run)).toMatchObject({ status: "stale", serial: null });
    expect(await replan()).toMatchObject([{ basedOnId: run.id }]);
  });

  test("is planned once: not again after that plan is discarded or undone", async () => {
    await runShop("applied");
    await shipProxy({ network: "front" });
    await discardRun(
      await authorize(admin, "run.discard", { runId: (await takeTo("planned", admin, (await replan())[0])).id }),
    );
    await shipProxy({ network: "front", port: 81 });
    expect(await replan()).toEqual([]);

    await shipProxy({ network: "back" });
    const run = await takeTo("planned", admin, (await replan())[0]);
    await startApply(run);
    await finishApply(await claimRun(run.id), { diagnostics: [], undo: { isWhole: true, objects: [] } } as never);
    await shipProxy({ network: "back", port: 82 });
    expect(await replan()).toEqual([]);
    expect(await listSources(await settings(shop))).toMatchObject([{ standing: { changed: ["network"] } }]);
  });

  test("is planned though a discarded plan used only other outputs", async () => {
    await runShop("applied");
    const other = await runShop("planned", { input: "data.terraform_remote_state.proxy.outputs.port" });
    await discardRun(await authorize(admin, "run.discard", { runId: other.id }));
    await shipProxy({ network: "front" });
    expect(await replan()).toMatchObject([{ message: "Follow the shared output network" }]);
  });

  test("that its source undid plans nobody, unless an output came back with another value", async () => {
    await runShop("applied");
    const waiting = await runShop("planned", { more: FIRST });
    async function undoneTo(network) {
      const run = await takeTo("planned", admin, queueRun(planner, proxy, proxyFiles({ network: "front" })));
      const { evaluation, state } = await evaluationOf(await lastApplied(await rowOf(proxy)));
      const left = decodeState({ ...state, outputs: Buffer.from(String(state.outputs).replace("edge", network)) });
      await startApply(run);
      await finishApply(await claimRun(run.id), {
        diagnostics: [],
        state: await encodeState(evaluation, evaluation.offline(), left, []),
        undo: { isWhole: true, objects: [] },
      } as never);
    }
    await undoneTo("edge");
    expect([await statusOf(waiting), await replan()]).toEqual(["planned", []]);
    await undoneTo("edge-again");
    expect(await plannedInput(await takeTo("planned", admin, (await replan())[0]))).toBe("edge-again");
  });

  test("reaches a reader that only swapped a fixed name for the output", async () => {
    const fixed = { "main.tf": 'resource "terraform_data" "web" { input = "edge" }\noutput "seen" { value = "edge" }' };
    await takeTo("applied", admin, queueRun(planner, shop, fixed));
    await runShop("applied");
    const input = 'data.terraform_remote_state.proxy.outputs.port == 80 ? "edge" : "other"';
    const unchanged = await runShop("unchanged", { input });
    await shipProxy({ port: 81 });
    const [run] = await replan();
    expect(run.basedOnId).toBe(unchanged.id);
    expect(await plannedInput(await takeTo("planned", admin, run))).toBe("other");
  });

  test("plans a locked reader, an archived one once it is back, and one whose source was renamed", async () => {
    await runShop("applied");
    await lockWorkspace(await authorize(admin, "workspace.lock", { workspace: shop }), "Sale");
    await setArchived(await settings(shop), true);
    await renameWorkspace(await settings(proxy), `${proxy}-new`);
    proxy += "-new";
    await shipProxy({ network: "front" });
    expect(await replan()).toEqual([]);
    await setArchived(await settings(shop), false);
    const run = await takeTo("planned", admin, (await replan())[0]);
    expect(await plannedInput(run)).toBe("front");
    expect(run.whyCannotApply).toContain("locked");
  });

  test("plans a promoted reader with the files and values that it was given", async () => {
    const { staging, prod } = await newProject(admin);
    for (const reader of [staging, prod]) await share(proxy, reader);
    const input = '"${data.terraform_remote_state.proxy.outputs.network}-${var.tag}"';
    const files = shopFiles({ input, more: 'variable "tag" { default = "0" }' });
    await takeTo("applied", admin, queueRun(planner, staging, files, { variables: [{ name: "tag", text: "2" }] }));
    await takeTo("applied", admin, promoteTo(planner, prod));
    await shipProxy({ network: "front" });
    expect(await plannedInput(await takeTo("planned", admin, (await replan(prod))[0]))).toBe("front-2");
  });

  test("that is the end of the sharing makes plans stale, and plans nothing", async () => {
    await runShop("applied");
    const waiting = await runShop("planned", { more: FIRST });
    await withdraw();
    expect(await notesOf(waiting)).toContain("has stopped sharing its outputs");
    expect(await replan()).toEqual([]);
    expect(await listReaders(await settings(proxy))).toMatchObject([{ name: shop, share: undefined }]);
    await shipProxy({ network: "front" });
    await share(proxy, shop);
    expect(await replan()).toMatchObject([{ message: "Follow the shared output network" }]);
  });
});

describe("with git, a change of outputs", () => {
  withAnswers();

  test("plans a connected reader's applied commit, unless a newer one is still to be applied", async () => {
    const repository = git.add(shopFiles({}));
    await connectTo(admin, shop, { url: repository.url, folder: "" });
    await poll(repository);
    await takeTo("applied", admin, (await runsOf(shop))[0]);
    const broken = repository.commit(shopFiles({ input: "data.terraform_remote_state.proxy.outputs.network + 1" }));
    await poll(repository);
    await takeTo("failed", admin, (await runsOf(shop))[0]);
    await shipProxy({ network: "1" });
    const [pending] = await replan();
    expect(pending).toMatchObject({ commit: broken, planOnly: false });

    await discardRun(await authorize(admin, "run.discard", { runId: pending.id }));
    await shipProxy({ network: "2" });
    expect(await replan()).toMatchObject([{ commit: repository.first, planOnly: false }]);
  });
});
