import { createHmac, randomBytes } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { auditSentence } from "@/lib/server/audit/sentences";
import { db, transaction } from "@/lib/server/database/client";
import { purgeRun } from "@/lib/server/erasing/purge";
import { approveRun, requestChanges } from "@/lib/server/gate/approvals";
import { commitsSinceApplied } from "@/lib/server/git/causes";
import { createCommitRun, planBranch } from "@/lib/server/git/commit-runs";
import { checkBranchNow, disconnect, forgetUnusedKeys } from "@/lib/server/git/connections";
import { gitSettings } from "@/lib/server/git/status";
import { makeWebhookSecret, receiveWebhook } from "@/lib/server/git/webhook";
import { revertTo } from "@/lib/server/history/revert";
import { downloadState } from "@/lib/server/history/versions";
import { claimJob } from "@/lib/server/queue/leases";
import { createRun, newRunSchema, planAgain, runLike } from "@/lib/server/runs/create";
import { readReview } from "@/lib/server/runs/details";
import { advance, outdatePlans } from "@/lib/server/runs/status";
import { changeAddress, moveStateIn, resolveDrift } from "@/lib/server/state-edits/state-runs";
import { fileSet, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { createUpload } from "@/lib/server/uploads/uploads";
import { takeTo } from "@/lib/worker/testing";
import { Clone } from "./clone";
import { startGitServer } from "./testing/server";
import { connectTo, poll, runsOf, statusOf, withAnswers } from "./testing/workspaces";

withDatabase();
withAnswers();
const [server, secure] = [await startGitServer(), await startGitServer({ tls: true })];
afterAll(() => [server, secure].forEach((one) => one.stop()));
let admin, workspace;
beforeAll(async () => void (admin = await person("admin")));
beforeEach(async () => void (workspace = await newWorkspace(admin)));

const data = (input) => `resource "terraform_data" "one" {\n  input = "${input}"\n}\n`;
const may = (permission) => authorize(admin, permission, { workspace } as never);
const latest = async () => (await runsOf(workspace))[0];
const status = () => statusOf(admin, workspace);

async function connected(files, form = {}, on = server) {
  const repository = on.add(files);
  await connectTo(admin, workspace, { url: repository.url, folder: "app", ...form });
  await poll(repository);
  const push = async (...args) => {
    const commit = repository.commit(...(args as [object]));
    await poll(repository);
    return commit;
  };
  return { ...repository, push };
}

/** Each to the folder of its name. Only the first goes through the form, whose test fetches too. */
async function connectAll(names, { url }) {
  const [first, ...others] = names;
  await connectTo(admin, first, { url, folder: first });
  const { workspaceId, footprint, ...like } = await db().gitConnection.findFirst({ where: { folder: first } });
  for (const { id, name } of await db().workspace.findMany({ where: { name: { in: others } } }))
    await db().gitConnection.create({ data: { ...like, workspaceId: id, folder: name } });
}

test("connecting plans the branch, and only a change to the workspace's files plans it again", async () => {
  const main = 'variable "stage" {}\nmodule "web" {\n  source = "../web"\n}\n';
  const files = { "app/main.tf": main, "app/prod.tfvars": 'stage = "prod"', "web/main.tf": data("a"), "site/page": "" };
  const { first, push } = await connected(files, { varFiles: "prod.tfvars", paths: "site" });
  const run = await takeTo("planned", admin, latest());
  expect(run).toMatchObject({ commit: first, message: "Start", createdBy: "Plandock", planOnly: false });
  expect(await status()).toMatchObject({ branch: "main", commit: { id: first }, difference: undefined });

  await push({ "other/main.tf": "", "README.md": "" });
  await push({ "app/terraform.tfstate": "{}" });
  expect(await runsOf(workspace)).toMatchObject([{ status: "planned" }]);
  const commits = [await push({ "web/main.tf": data("b") }), await push({ "site/page": "new" })];
  expect(await runsOf(workspace)).toMatchObject([
    { commit: commits[1], status: "queued" },
    { commit: commits[0], status: "stale" },
    { status: "stale" },
  ]);
  expect(await planAgain(await authorize(admin, "run.plan-again", { runId: run.id }))).toMatchObject({
    planOnly: true,
  });
});

test("fifty workspaces cost one fetch for each commit, and a commit to one folder plans one", async () => {
  const names = [];
  while (names.length < 50) names.push(await newWorkspace(admin));
  const repository = server.add(Object.fromEntries(names.map((name) => [`${name}/main.tf`, data(name)])));
  repository.git("config", "uploadpack.allowFilter", "true");
  await connectAll(names, repository);
  const runs = () => db().run.count({ where: { workspace: { name: { in: names } } } });

  server.fetches = 0;
  await poll(repository);
  await poll(repository);
  expect({ fetches: server.fetches, runs: await runs() }).toEqual({ fetches: 1, runs: 50 });
  const commit = repository.commit({ [`${names[7]}/main.tf`]: data("new") });
  await poll(repository);
  expect({ fetches: server.fetches, runs: await runs() }).toEqual({ fetches: 2, runs: 51 });
  expect((await runsOf(names[7]))[0].commit).toBe(commit);
});

test("a large repository costs as many fetches for four workspaces as for one", async () => {
  const names = [workspace];
  while (names.length < 4) names.push(await newWorkspace(admin));
  const filesOf = (name, text) => ({
    [`${name}/main.tf`]: `module "own" {\n  source = "../modules/${name}"\n}\n# ${name} ${text}`,
    [`${name}/page`]: name + text,
    [`modules/${name}/main.tf`]: data(name + text),
  });
  const all = (text) => Object.assign({}, ...names.map((name) => filesOf(name, text)));
  const repository = server.add({ ...all("a"), film: randomBytes(9 * 2 ** 20) });
  repository.git("config", "uploadpack.allowFilter", "true");
  await connectAll(names, repository);
  async function fetchesFor(files) {
    repository.commit(files);
    server.fetches = 0;
    await poll(repository);
    return server.fetches;
  }
  // The commits and folders, the root modules, the modules that those call, and the other files.
  expect([await fetchesFor(all("b")), await fetchesFor(filesOf(workspace, "c"))]).toEqual([4, 4]);
  expect(await db().run.count({ where: { workspace: { name: { in: names } } } })).toBe(5);
});

test("uploads are plan-only, a revert and a repair work, and the workspace says when it differs", async () => {
  const before = await takeTo("planned", admin, queueRun(admin, workspace, { "main.tf": data("upload") }));
  const { url, push } = await connected({ "app/main.tf": data("a") });
  expect(await viewRun(admin, before)).toMatchObject({ status: "stale" });
  await takeTo("applied", admin, latest());
  await push({ "app/main.tf": data("b") });
  await takeTo("applied", admin, latest());
  await takeTo("previewed", admin, queueRun(admin, workspace, { "main.tf": data("upload") }));
  await push({ "app/main.tf": `${data("b")}# A comment.` });
  await takeTo("unchanged", admin, latest());
  expect((await status()).difference).toBeUndefined();

  const revert = await takeTo("applied", admin, revertTo(await may("workspace.plan"), 1));
  expect((await status()).difference).toMatchObject({ live: { id: revert.id, kind: "revert" } });
  await takeTo("unchanged", admin, resolveDrift(await may("workspace.plan"), "repair"));
  expect(await latest()).toMatchObject({ planOnly: false });
  expect((await status()).difference).toMatchObject({ live: { id: revert.id } });
  await takeTo("applied", admin, planBranch(await may("workspace.plan")));
  expect((await status()).difference).toBeUndefined();

  await connectTo(admin, workspace, { url, folder: "app", allowsUploads: true });
  const upload = await takeTo("planned", admin, queueRun(admin, workspace, { "main.tf": data("upload") }));
  await connectTo(admin, workspace, { url, folder: "app" });
  expect(await viewRun(admin, upload)).toMatchObject({ status: "stale" });

  await disconnect(await may("workspace.settings"));
  expect(await db().repository.count({ where: { url } })).toBe(0);
  const rows = await db().auditEntry.findMany({
    where: { workspace, action: { startsWith: "git." } },
    orderBy: { id: "asc" },
  });
  expect(rows.map(({ action, detail }) => auditSentence(action, { detail, workspace: "it", run: "" }))).toEqual([
    `connected it to ${url}, branch main, folder app.`,
    `changed the Git settings of it (${url}, branch main, folder app, uploads may be applied).`,
    `changed the Git settings of it (${url}, branch main, folder app).`,
    `disconnected it from ${url}.`,
  ]);
  expect(await queueRun(admin, workspace, { "main.tf": data("upload") })).toMatchObject({ planOnly: false });
});

test("a force push, a deleted branch and a bad commit each have their message, and lose nothing", async () => {
  const repository = await connected({ "app/main.tf": data("a") });
  const { git, push, first } = repository;
  await takeTo("applied", admin, latest());
  const gone = await push({ "app/main.tf": data("b") });
  git("commit", "-q", "--amend", "-m", "Reworded");
  await poll(repository);
  expect(await status()).toMatchObject({ rewritten: gone });
  expect(await runsOf(workspace)).toMatchObject([
    { message: "Reworded", status: "queued" },
    { status: "stale" },
    { commit: first },
  ]);

  await push({ "app/logo": "version https://git-lfs.github.com/spec/v1\n" });
  expect((await status()).problem).toMatch(/^Commit \w{7} of main was not planned. app\/logo is a Git LFS pointer/);
  server.fetches = 0;
  await poll(repository);
  expect(server.fetches).toBe(0);
  await push({ "app/logo": null });
  expect(await status()).toMatchObject({ problem: null, rewritten: null });
  expect(await runsOf(workspace)).toHaveLength(3);

  git("branch", "-m", "trunk");
  await poll(repository);
  expect((await status()).problem).toContain("The branch main has been deleted");
  expect(await latest()).toMatchObject({ status: "stale" });
  git("branch", "-m", "main");
  await poll(repository);
  expect(await status()).toMatchObject({ problem: null });
  expect(await latest()).toMatchObject({ number: 4, status: "queued", planOnly: false });
  await takeTo("applied", admin, latest());
});

test("many commits at once are no force push", async () => {
  const { addEmptyCommits, push } = await connected({ "app/main.tf": data("a") });
  addEmptyCommits(55);
  await push({ "app/main.tf": data("b") });
  expect(await status()).toMatchObject({ rewritten: null, problem: null });
  expect(await runsOf(workspace)).toHaveLength(2);
});

test("a revoked token is named, a new one catches up, and neither is stored in the clear", async () => {
  vi.stubEnv("NODE_EXTRA_CA_CERTS", secure.certificate);
  const [old, fresh] = [randomBytes(12).toString("hex"), randomBytes(12).toString("hex")];
  secure.token = old;
  const repository = await connected({ "app/main.tf": data("a") }, { token: old }, secure);
  await connectTo(admin, await newWorkspace(admin), { url: repository.url, folder: "app" });
  secure.token = fresh;
  const commit = await repository.push({ "app/main.tf": data("b") });
  expect((await status()).failure).toContain("refused the token");
  await expect(connectTo(admin, workspace, { url: repository.url, folder: "app" })).rejects.toThrow(
    "refused the token",
  );
  await connectTo(admin, workspace, { url: repository.url, folder: "app", token: fresh });
  await poll(repository);
  expect(await status()).toMatchObject({ failure: null });
  expect(await latest()).toMatchObject({ commit });
  const { sealedCredential } = await db().repository.findUnique({ where: { url: repository.url } });
  const kept = [
    await gitSettings(await may("workspace.settings")),
    await db().auditEntry.findMany(),
    `${Buffer.from(sealedCredential)}`,
  ];
  expect(JSON.stringify(kept)).not.toMatch(new RegExp(`${old}|${fresh}`));
});

test("the form says what is wrong, and saves nothing", async () => {
  const { url } = server.add({ "app/main.tf": "" });
  for (const [form, message] of [
    [{ url: `${url}-none` }, "has no repository at that URL"],
    [{ url, branch: "dev" }, "The repository has no branch dev. It has main."],
    [{ url, folder: "infra" }, "The folder infra has no .tf file. There are some in app."],
    [{ url, folder: "app", varFiles: "prod.tfvars" }, "The variable file app/prod.tfvars is not there"],
    [{ url, folder: "../app" }, "must stay inside the repository"],
    [{ url, branch: "--upload-pack=x" }, "not a name that git allows"],
    [{ url, token: "secret" }, "only over HTTPS"],
    [{ url: url.replace("//", "//me:secret@") }, "Leave the user and the token out"],
  ] as const)
    await expect(connectTo(admin, workspace, form)).rejects.toThrow(message);
  expect(await status()).toBeUndefined();
});

test("the deploy key of a form that was left is forgotten after some days", async () => {
  const { url } = server.add({ "main.tf": "" });
  await connectTo(admin, workspace, { url });
  const [left, fresh] = ["git@example.com:left", "git@example.com:fresh"];
  await db().repository.createMany({ data: [{ url: left }, { url: fresh }] });
  await db().repository.updateMany({ where: { url: { in: [url, left] } }, data: { createdAt: new Date(0) } });
  await forgetUnusedKeys();
  const kept = await db().repository.findMany({ where: { url: { in: [url, left, fresh] } } });
  expect(kept.map((one) => one.url).sort()).toEqual([fresh, url]);
});

test("a webhook that is signed as GitHub, GitLab or Gitea signs brings the next look forward", async () => {
  const { url } = await connected({ "app/main.tf": data("a") });
  const { id } = await db().repository.findUnique({ where: { url } });
  const call = (headers, body = "{}") => receiveWebhook(id, new Request(url, { method: "POST", headers, body }));
  await expect(call({ "X-Gitlab-Token": "" })).rejects.toThrow("not signed");
  const secret = await makeWebhookSecret(await may("workspace.settings"));
  const signature = createHmac("sha256", secret).update("{}").digest("hex");
  for (const headers of [{}, { "X-Gitlab-Token": "guess" }, { "X-Gitea-Signature": signature }])
    await expect(call(headers, "{ }")).rejects.toThrow("not signed");
  expect(await claimJob({ repositoryId: id })).toBeUndefined();
  for (const headers of [
    { "X-Hub-Signature-256": `sha256=${signature}` },
    { "X-Gitea-Signature": signature },
    { "X-Gitlab-Token": secret },
  ]) {
    await call(headers);
    expect(await db().queuedJob.findUnique({ where: { repositoryId: id } })).toMatchObject({ dueAt: null });
    await poll({ url });
  }
});

test("a commit's authors cannot approve its run, a request for changes outlasts it, and a cause names it", async () => {
  const { commit, push } = await connected({ "app/main.tf": data("a") });
  await takeTo("applied", admin, latest());
  const [author, elsewhere] = [await person("approver"), await person("approver")];
  const edit = commit({ "app/main.tf": data("b") }, "Edit", author.email.toUpperCase());
  const shy = await db().user.update({ where: { id: (await person("approver")).id }, data: { forgeLogins: ["shy"] } });
  commit({ "app/notes.tf": "" }, "Notes", "7+Shy@users.noreply.github.com");
  await push({ other: "" }, "Other", elsewhere.email);
  const first = await takeTo("planned", admin, latest());
  await requestChanges(await authorize(admin, "run.approve", { runId: first.id }), {
    digest: first.digest,
    reason: "No",
  });

  await push({ "app/notes.tf": "# Notes" });
  const run = await takeTo("planned", admin, latest());
  const runId = run.id;
  const approveAs = async (actor) =>
    approveRun(await authorize(actor, "run.approve", { runId }), { digest: run.digest, acceptsDataLoss: false });
  for (const one of [author, shy]) await expect(approveAs(one)).rejects.toThrow("You are an author");
  await approveAs(elsewhere);
  expect(await viewRun(admin, run)).toMatchObject({ waitsFor: "changes" });
  const { causes } = await readReview(await authorize(admin, "run.read", { runId }));
  expect(causes["terraform_data.one"][0].sentence).toContain(`(commit ${edit.slice(0, 7)})`);
});

const runAgain = async ({ id }, changes) =>
  createRun(await may("workspace.plan"), runLike(await db().run.findUnique({ where: { id } }), changes));
const optionsOf = (options) => newRunSchema.parse({ uploadId: "", options }).options;

test("an upload that found no changes counts as applied only if it planned everything", async () => {
  await takeTo("applied", await person("admin"), queueRun(admin, workspace, { "main.tf": data("a") }));
  const unchanged = (text, options = {}) =>
    takeTo("unchanged", admin, queueRun(admin, workspace, { "main.tf": text }, { options }));
  const more = `${data("a")}resource "terraform_data" "two" {}\n`;
  const runs = [
    await unchanged(more, { mode: "refresh-only" }),
    await unchanged(more, { targets: ["terraform_data.one"] }),
    await unchanged(`${data("a")}# A comment.`),
  ];
  await connected({ "app/main.tf": data("a") });
  const planOnly = [];
  for (const run of runs) planOnly.push((await runAgain(run, {})).planOnly);
  expect(planOnly).toEqual([true, true, false]);
});

test("the branch is applied only with its folder and its variable files", async () => {
  const main = `variable "stage" {\n  default = "dev"\n}\n${data("a")}`;
  const files = { "app/main.tf": main, "app/prod.tfvars": 'stage = "prod"', "app/example/main.tf": data("b") };
  await connected(files, { varFiles: "prod.tfvars" });
  const run = await latest();
  const tryOthers = async () => {
    for (const changes of [{ root: "app/example" }, { varFiles: [] }])
      expect(await runAgain(run, changes)).toMatchObject({ planOnly: true });
  };
  await tryOthers();
  await takeTo("applied", admin, run);
  await tryOthers();
  expect(await runAgain(run, { options: optionsOf({ mode: "destroy" }) })).toMatchObject({ planOnly: false });
});

test("the applied files still count after a state has moved in, and other files that bring a state do not", async () => {
  await connected({ "app/main.tf": data("a") });
  const { id } = await takeTo("applied", admin, latest());
  const own = JSON.parse(await downloadState(await may("workspace.download-state"), 1));
  const stateOf = (serial) => JSON.stringify({ ...own, serial });
  // `takeTo` does not edit state, so the version is written here.
  async function settle({ id: runId, workspaceId }) {
    const last = await db().stateVersion.findFirst({ where: { workspaceId }, orderBy: { serial: "desc" } });
    const serial = last.serial + 1;
    await db().stateVersion.create({ data: { ...last, serial, runId } });
    await db().workspace.update({ where: { id: workspaceId }, data: { serial } });
    await db().run.update({ where: { id: runId }, data: { status: "applied" } });
  }
  const replace = async () =>
    changeAddress(await may("workspace.plan"), { kind: "replace", address: "terraform_data.one" });
  for (const serial of [8, 9]) {
    await settle(await moveStateIn(await may("workspace.plan"), fileSet({ state: stateOf(serial) })));
    expect(await replace()).toMatchObject({ planOnly: false });
  }
  const path = "app/terraform.tfstate";
  const files = { "app/main.tf": data("unmerged"), [path]: stateOf(10) };
  const request = { root: "app", basedOnId: id, operation: { kind: "move-in", path } };
  const { id: uploadId } = await createUpload(await may("workspace.plan"), fileSet(files), { keepPaths: true });
  await settle(await createRun(await may("workspace.plan"), newRunSchema.parse({ uploadId, ...request })));
  expect(await replace()).toMatchObject({ planOnly: true });
});

test("a run that the workspace outdated is planned again once, but not after a discard or a revert", async () => {
  const repository = await connected({ "app/main.tf": data("a") });
  const { workspaceId } = await latest();
  await takeTo("applied", admin, latest());
  const commit = await repository.push({ "app/main.tf": data("b") });
  const first = await takeTo("planned", admin, latest());
  const setApplying = (applyingRunId) => db().workspace.update({ where: { id: workspaceId }, data: { applyingRunId } });
  const outdate = () => transaction((tx) => outdatePlans(tx, workspaceId, "the state changed"));
  const look = async () => (await poll(repository), latest());
  await outdate();
  await setApplying(first.id);
  expect(await look()).toMatchObject({ number: 2, status: "stale" });
  await setApplying(null);
  expect(await look()).toMatchObject({ number: 3, status: "queued", commit, planOnly: false });
  const second = await takeTo("planned", admin, look());
  await transaction((tx) => advance(tx, second, "discard"));
  await outdate();
  expect(await look()).toMatchObject({ number: 3 });

  const other = await person("admin");
  await takeTo("applied", other, planBranch(await may("workspace.plan")));
  await repository.push({ "app/main.tf": data("c") });
  await takeTo("planned", admin, latest());
  const revert = await takeTo("applied", other, revertTo(await may("workspace.plan"), 1));
  expect(await look()).toMatchObject({ id: revert.id });
});

test("a repository that has been looked at waits behind the others", async () => {
  const slow = await connected({ "app/main.tf": data("a") });
  const { url } = server.add({ "main.tf": data("a") });
  await connectTo(admin, await newWorkspace(admin), { url });
  await poll(slow);
  const wanted = { repository: { url: { in: [slow.url, url] } } };
  await db().queuedJob.updateMany({ where: wanted, data: { dueAt: null } });
  expect((await claimJob(wanted)).repositoryId).toBe((await db().repository.findUnique({ where: { url } })).id);
});

test("merging an old branch brings only its own commits", async () => {
  const { git, commit, addEmptyCommits, push } = await connected({ "app/main.tf": data("a") });
  git("branch", "old");
  addEmptyCommits(55);
  await push({ "app/main.tf": data("b") });
  await takeTo("applied", admin, latest());
  git("checkout", "-q", "old");
  const own = commit({ "app/notes.tf": "# Notes" });
  git("checkout", "-q", "main");
  git("merge", "-q", "--no-edit", "old");
  await push({});
  expect((await commitsSinceApplied(await latest())).map(({ id }) => id)).toEqual([own.slice(0, 7)]);
});

test("a fault of Plandock's own is not the commit's, and is tried again", async () => {
  const repository = await connected({ "app/main.tf": data("a") });
  const history = vi.spyOn(Clone.prototype, "history").mockRejectedValueOnce(new Error("A fault for this test"));
  const commit = await repository.push({ "app/main.tf": data("b") });
  history.mockRestore();
  expect(await status()).toMatchObject({ problem: null, failure: expect.stringContaining("fault of its own") });
  expect(await runsOf(workspace)).toMatchObject([{ status: "queued" }]);
  await poll(repository);
  expect(await latest()).toMatchObject({ commit });
});

test("a long list of commits is cut short and keeps its authors, and purged files are fetched again when asked", async () => {
  const repository = await connected({ "app/main.tf": data("a") });
  const author = await person("approver");
  const connection = await db().gitConnection.findFirst({
    where: { workspace: { name: workspace } },
    include: { workspace: true },
  });
  const { git } = await db().upload.findUnique({ where: { id: connection.uploadId } });
  const commits = [...Array(200).fill(git.commits[0]), { ...git.commits[0], emails: [author.email] }];
  const wanted = { files: fileSet({ "app/main.tf": data("a") }), origin: { ...git, commits }, message: "Many" };
  const { uploadId } = await createCommitRun(connection, wanted);
  await db().gitConnection.update({ where: { workspaceId: connection.workspaceId }, data: { uploadId } });
  const commit = await repository.push({ "app/main.tf": data("b") });
  const upload = await db().upload.findUnique({ where: { id: (await latest()).uploadId } });
  expect(upload.git.commits).toHaveLength(200);
  expect(upload.authorIds).toContain(author.id);

  const run = await takeTo("planned", admin, latest());
  await purgeRun(await authorize(admin, "run.purge", { runId: run.id }));
  await poll(repository);
  expect(await latest()).toMatchObject({ id: run.id });
  expect((await status()).problem).toContain("purged");
  await checkBranchNow(await may("workspace.plan"));
  await poll(repository);
  expect(await latest()).toMatchObject({ commit, status: "queued", planOnly: false });
});
