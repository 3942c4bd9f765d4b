import { createHmac, randomBytes } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { approveRun, requestChanges } from "@/lib/server/gate/approvals";
import { commitsSinceApplied, namingCommits } from "@/lib/server/git/causes";
import { planBranch } from "@/lib/server/git/commit-runs";
import { disconnect } from "@/lib/server/git/connections";
import { gitSettings } from "@/lib/server/git/status";
import { makeWebhookSecret, receiveWebhook } from "@/lib/server/git/webhook";
import { revertTo } from "@/lib/server/history/revert";
import { claimJob } from "@/lib/server/queue/leases";
import { planAgain } from "@/lib/server/runs/create";
import { readReview } from "@/lib/server/runs/details";
import { resolveDrift } from "@/lib/server/state-edits/state-runs";
import { newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { takeTo } from "@/lib/worker/testing";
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
  await connectTo(admin, names[0], { url: repository.url, folder: names[0] });
  const { workspaceId, footprint, ...like } = await db().gitConnection.findFirst({ where: { folder: names[0] } });
  for (const { id, name } of await db().workspace.findMany({ where: { name: { in: names.slice(1) } } }))
    await db().gitConnection.create({ data: { ...like, workspaceId: id, folder: name } });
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
  expect(await resolveDrift(await may("workspace.plan"), "repair")).toMatchObject({ planOnly: false });
  await takeTo("applied", admin, planBranch(await may("workspace.plan")));
  expect((await status()).difference).toBeUndefined();

  await connectTo(admin, workspace, { url, folder: "app", allowsUploads: true });
  const upload = await takeTo("planned", admin, queueRun(admin, workspace, { "main.tf": data("upload") }));
  await connectTo(admin, workspace, { url, folder: "app" });
  expect(await viewRun(admin, upload)).toMatchObject({ status: "stale" });

  await disconnect(await may("workspace.settings"));
  expect(await db().repository.count({ where: { url } })).toBe(0);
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
  const { git, push } = await connected({ "app/main.tf": data("a") });
  for (let count = 0; count < 55; count++) git("commit", "-q", "--allow-empty", "-m", "Nothing");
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
    [{ url, folder: "infra" }, "The folder infra has no .tf file."],
    [{ url, folder: "app", varFiles: "prod.tfvars" }, "The variable file app/prod.tfvars is not there"],
    [{ url, folder: "../app" }, "must stay inside the repository"],
    [{ url, branch: "--upload-pack=x" }, "not a name that git allows"],
    [{ url, token: "secret" }, "only over HTTPS"],
    [{ url: url.replace("//", "//me:secret@") }, "Leave the user and the token out"],
  ] as const)
    await expect(connectTo(admin, workspace, form)).rejects.toThrow(message);
  expect(await status()).toBeUndefined();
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
  await expect(approveAs(author)).rejects.toThrow("You are an author");
  await approveAs(elsewhere);
  expect(await viewRun(admin, run)).toMatchObject({ waitsFor: "changes" });
  const { causes } = await readReview(await authorize(admin, "run.read", { runId }));
  const named = namingCommits(causes, await commitsSinceApplied(await latest()));
  expect(named["terraform_data.one"][0].sentence).toContain(`(commit ${edit.slice(0, 7)})`);
});
