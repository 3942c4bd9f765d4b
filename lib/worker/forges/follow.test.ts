import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { forgeLoginsSchema, setForgeLogins } from "@/lib/server/accounts/people";
import { db, transaction } from "@/lib/server/database/client";
import { pullRequestRef } from "@/lib/server/forges/address";
import { forgeFormSchema, forgeSettings, linkForge, unlinkForge } from "@/lib/server/forges/links";
import { planPullRequest } from "@/lib/server/forges/previews";
import { listPullRequests, mergedPullRequests } from "@/lib/server/forges/views";
import { listPullRequestsNow } from "@/lib/server/forges/wake";
import { planBranch } from "@/lib/server/git/commit-runs";
import { disconnect } from "@/lib/server/git/connections";
import { mention } from "@/lib/server/ownership/mentions";
import { claimJob } from "@/lib/server/queue/leases";
import { finishApply } from "@/lib/server/runs/results";
import { advance } from "@/lib/server/runs/status";
import { apply, approve, claimRun, newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { answers } from "@/lib/worker/answers";
import { makeRepository, startGitServer } from "@/lib/worker/git/testing/server";
import { connectTo, poll, runsOf, statusOf, withAnswers } from "@/lib/worker/git/testing/workspaces";
import { holding } from "@/lib/worker/held-lease";
import { takeTo } from "@/lib/worker/testing";
import { guardedFetch } from "./clients/http";
import { followForge } from "./follow";
import { operationAt } from "./testing/description";
import { startForge } from "./testing/mock";

withDatabase();
withAnswers();
// The form's own test of a connection takes a dozen git commands, and git's tests cover it.
vi.spyOn(answers, "testBranch").mockResolvedValue("main");
const server = await startGitServer();
let admin, forge;
beforeAll(async () => void (admin = await person("admin")));
afterAll(() => server.stop());
afterEach(() => {
  forge?.stop();
  expect(forge?.faults ?? []).toEqual([]);
});

const data = (input, name = "one") => `resource "terraform_data" "${name}" {\n  input = "${input}"\n}\n`;
const may = (permission, workspace) => authorize(admin, permission, { workspace } as never) as never;
const latest = async (workspace) => (await runsOf(workspace))[0];

/** A repository with the folders `app` and `other`, whose first workspace has applied `app`. */
async function linked(kind) {
  forge = await startForge(kind);
  const workspace = await newWorkspace(admin);
  const { git, commit } = makeRepository(join(dirname(server.certificate), "team", workspace));
  const url = `${server.url}/team/${workspace}`;
  commit({ "app/main.tf": data("a"), "other/main.tf": data("a") });
  await connectTo(admin, workspace, { url, folder: "app", forge: kind });
  await poll({ url });
  await takeTo("applied", admin, latest(workspace));
  const link = async (form = {}) =>
    linkForge(await may("workspace.settings", workspace), forgeFormSchema.parse({ address: forge.url, ...form }));
  await link({ apiToken: forge.token });
  const { id } = await db().repository.findUniqueOrThrow({ where: { url } });
  const change = (pull, fields) => Object.assign(pull, fields, { at: new Date().toISOString() });
  function push(pull, files) {
    git("checkout", "-q", pull.head ?? "main", "--detach");
    change(pull, { head: commit(files) });
    git("update-ref", pullRequestRef(kind, pull.number), pull.head);
    git("checkout", "-q", "main");
    return pull;
  }
  return {
    ...{ workspace, url, id, link, git, commit, push, change },
    open(files, fields = {}) {
      forge.pulls.push({
        number: forge.pulls.length + 1,
        title: "A change",
        author: "writer",
        state: "open",
        branch: "main",
        ...fields,
      });
      return push(forge.pulls.at(-1), files);
    },
    merge(pull) {
      git("merge", "-q", "--no-ff", "-m", "Merge", pull.head);
      change(pull, { state: "merged", mergeCommit: git("rev-parse", "HEAD") });
    },
    async look() {
      await transaction((tx) => listPullRequestsNow(tx, id));
      await holding(await claimJob({ forgeLinkId: id }), (held) => followForge(held, new AbortController().signal));
    },
    status: (pull, name = workspace) => forge.status(pull.head, `plandock/${name}`),
    comment: (pull) =>
      forge
        .commentsOn(pull.number)
        .filter(({ author }) => author === "bot")
        .map(({ body }) => body)
        .join("SECOND COMMENT"),
    listed: async () => listPullRequests(await may("workspace.read", workspace)),
    click: async (pull, commit = pull.head) =>
      planPullRequest(await may("workspace.plan", workspace), { number: pull.number, commit }),
  };
}

describe.each(["github", "gitlab"])("on %s", (kind) => {
  test("each push is planned as merged, one comment follows it, and the outcome goes back", async () => {
    const { workspace, url, open, push, commit, merge, look, status, comment } = await linked(kind);
    const other = await newWorkspace(admin);
    await connectTo(admin, other, { url, folder: "other" });
    const pull = open({ "app/main.tf": data("b") });
    commit({ "app/since.tf": data("x", "since") });
    await poll({ url });
    await look();
    expect(status(pull)).toMatchObject({ state: "pending" });
    expect(status(pull, other)).toMatchObject({ state: "success", description: "None of its files change" });
    const first = await takeTo("previewed", admin, latest(workspace));
    expect(first).toMatchObject({ commit: pull.head, message: "A change", summary: { add: 1, change: 1 } });
    await look();
    expect(status(pull)).toMatchObject({ state: "success", description: "1 to add, 1 to change, 0 to destroy" });
    expect(comment(pull)).toMatch(/terraform_data\.one\n#\s+because/);
    expect(comment(pull)).not.toContain(other);

    push(pull, { "app/main.tf": data("c") });
    await look();
    const second = await takeTo("previewed", admin, latest(workspace));
    await look();
    expect(comment(pull)).toContain(second.id);
    expect(comment(pull)).not.toContain(first.id);
    const [requests, fetches] = [forge.requests.length, server.fetches];
    await look();
    expect(forge.requests.slice(requests).filter((line) => !line.startsWith("GET"))).toEqual([]);
    expect(server.fetches).toBe(fetches);

    merge(pull);
    await poll({ url });
    await takeTo("applied", admin, latest(workspace));
    await look();
    expect(await mergedPullRequests(await latest(workspace))).toMatchObject([
      { preview: { id: second.id }, revisions: { count: 0 } },
    ]);
    expect(await mergedPullRequests(await latest(other))).toEqual([]);
    expect(comment(pull)).toMatch(/\[Applied\][^]*The plan is the one that was \[previewed here\]/);
    expect(forge.status(pull.mergeCommit, `plandock/${workspace} (apply)`)).toMatchObject({ state: "success" });
    expect(forge.comments).toHaveLength(1);
    expect(await db().pullRequest.count({ where: { head: pull.head, isSettled: true } })).toBe(1);
  });

  test("a fork's or a reader's commit waits for a click on that commit, and closing ends its run", async () => {
    const { workspace, open, push, change, look, status, listed, click } = await linked(kind);
    const fork = open({ "app/main.tf": data("b") }, { isFork: true });
    const readers = open({ "app/main.tf": data("c") }, { author: "reader" });
    open({ "app/main.tf": data("d") }, { branch: "elsewhere" });
    await look();
    expect((await listed()).open).toMatchObject([
      { number: 2, state: "waiting" },
      { number: 1, state: "waiting" },
    ]);
    expect(status(readers)).toMatchObject({
      state: "pending",
      description: "Waits for a planner to allow this commit",
    });

    const shown = fork.head;
    await click(fork);
    push(fork, { "app/main.tf": data("slipped in") });
    await look();
    await expect(click(fork, shown)).rejects.toThrow("has a newer commit");
    expect(await runsOf(workspace)).toHaveLength(1);
    await click(fork);
    await look();
    expect(await latest(workspace)).toMatchObject({ commit: fork.head, status: "queued", planOnly: true });
    expect((await listed()).failure).toBeNull();

    change(fork, { state: "closed" });
    await look();
    expect(await latest(workspace)).toMatchObject({ status: "discarded" });
    expect(status(fork)).toMatchObject({ state: "failure" });
    await expect(click(fork)).rejects.toThrow("has been closed");
    change(fork, { state: "open" });
    await look();
    expect(await latest(workspace)).toMatchObject({ number: 3, commit: fork.head, status: "queued" });
  });

  test("a rate limit or a lost reply delays messages, and makes no second comment", async () => {
    const { workspace, url, id, open, commit, look, status, comment, listed } = await linked(kind);
    const pull = open({ "app/main.tf": data("b") });
    for (const body of ["One", "Two"]) forge.comment(1, body, "reader");
    forge.intercept = ({ method, url }, answer) =>
      method === "POST" && /comments|notes/.test(url) ? (answer(), [502]) : undefined;
    await look();
    expect((await listed()).failure).toContain("had a fault of its own");
    forge.comments.unshift({ ...forge.comments[2], id: 1, author: "reader" });
    const endWait = () => db().forgeLink.update({ where: { repositoryId: id }, data: { retryAt: new Date(0) } });
    await endWait();

    const reset = Math.round(Date.now() / 1000) + 600;
    forge.intercept = () =>
      kind === "github"
        ? [403, { "X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset }]
        : [429, { "RateLimit-Remaining": 0, "RateLimit-Reset": reset }];
    const requests = forge.requests.length;
    await look();
    await takeTo("previewed", admin, latest(workspace));
    commit({ "app/more.tf": data("z", "more") });
    await poll({ url });
    await takeTo("applied", admin, latest(workspace));
    await look();
    expect(forge.requests).toHaveLength(requests + 1);
    expect(await db().forgeLink.findUnique({ where: { repositoryId: id } })).toMatchObject({
      retryAt: new Date(reset * 1000),
    });
    expect((await listed()).failure).toContain("is limiting how often");

    forge.intercept = undefined;
    await endWait();
    await look();
    await takeTo("previewed", admin, latest(workspace));
    await look();
    expect(status(pull)).toMatchObject({ state: "success" });
    expect(comment(pull)).toContain("1 to change");
    expect(forge.comments).toHaveLength(4);
    expect((await listed()).failure).toBeNull();
  });
});

test("a merge's run says how it differs from the preview, and a later run takes the merge over", async () => {
  const { workspace, url, open, commit, merge, look, comment, listed } = await linked("github");
  const [pull, rival] = [open({ "app/main.tf": data("b") }), open({ "app/main.tf": data("c") }, { isFork: true })];
  await look();
  await takeTo("previewed", admin, latest(workspace));
  merge(pull);
  commit({ "app/more.tf": data("x", "more") });
  await poll({ url });
  await takeTo("planned", admin, latest(workspace));
  await look();
  expect(await mergedPullRequests(await latest(workspace))).toMatchObject([
    { revisions: { some: [{ key: "terraform_data.more", now: "create" }] } },
  ]);
  expect(comment(pull)).toContain("- `terraform_data.more`: newly planned: create");

  commit({ "app/more.tf": "resource {" });
  await poll({ url });
  await takeTo("failed", admin, latest(workspace));
  await planPullRequest(await may("workspace.plan", workspace), { number: 2, commit: rival.head });
  await look();
  expect(comment(pull)).toContain(`[Plan failed](http://127.0.0.1:3000/runs/${(await latest(workspace)).id})`);
  expect((await listed()).open).toMatchObject([{ state: "failed", problem: "It conflicts with main in app/main.tf." }]);

  const unseen = open({ "app/more.tf": null });
  merge(unseen);
  await poll({ url });
  await look();
  expect(comment(unseen)).toContain("Its last commit had no plan here.");
  expect(await mergedPullRequests(await latest(workspace))).toHaveLength(2);
});

test("a comment names no other workspace, and a limited one shows its plan only if an admin allows it", async () => {
  const { workspace, open, look, link, status, comment } = await linked("github");
  const pull = open({ "app/main.tf": data("b") });
  await look();
  const run = await takeTo("previewed", admin, latest(workspace));
  const other = await db().workspace.findUniqueOrThrow({ where: { name: await newWorkspace(admin) } });
  const message = `It belongs to ${mention({ workspaceId: other.id, address: "docker_volume.theirs" })}.`;
  await db().run.update({
    where: { id: run.id },
    data: { findings: [{ severity: "danger", message, fix: "" }] as never },
  });
  await db().workspace.update({ where: { name: workspace }, data: { restricted: true } });
  await look();
  expect(status(pull)).toMatchObject({ state: "success", description: "Planned" });
  expect(comment(pull).split("would do:")[1]).toBe(
    `\n\n- \`${workspace}\`: [Planned](http://127.0.0.1:3000/runs/${run.id})`,
  );

  forge.comments.length = 0;
  await link({ postsDetails: true });
  await look();
  expect(comment(pull)).toContain("It belongs to another workspace.");
});

test("one pull request's failure holds up no other, and an outage stops the turn", async () => {
  const { id, open, push, change, look, status, comment, listed } = await linked("github");
  const older = open({ "app/main.tf": data("b") });
  const unknown = open({ "app/main.tf": data("c") }, { author: "reader" });
  forge.intercept = ({ url }) => (url.includes("/reader/permission") ? [403] : undefined);
  await look();
  expect(await listed()).toMatchObject({
    failure: expect.stringContaining("HTTP 403"),
    open: [{ state: "waiting" }, { state: "planned" }],
  });

  const newer = open({ "app/main.tf": data("d") });
  change(unknown, { state: "closed" });
  push(older, { "app/main.tf": data("e") });
  forge.intercept = ({ url }) => (url.endsWith("/pulls/2") || url.endsWith(newer.head) ? [500] : undefined);
  await look();
  expect(status(newer)).toBeUndefined();
  expect(comment(older)).toContain(older.head.slice(0, 7));
  expect((await listed()).failure).toContain("had a fault of its own");

  push(older, { "app/main.tf": data("f") });
  change(unknown, { state: "open" });
  forge.intercept = ({ method, url }) => (method === "POST" || url.endsWith("/user") ? [503] : undefined);
  await look();
  expect(forge.requests.filter((line) => line.endsWith(older.head))).toEqual([]);
  expect((await db().forgeLink.findUnique({ where: { repositoryId: id } })).retryAt).not.toBeNull();
});

test("a reply that is too large is refused", async () => {
  forge = await startForge("github");
  forge.intercept = () => [200, {}, "x".repeat(32 * 2 ** 20)];
  await expect(guardedFetch()(forge.url)).rejects.toMatchObject({
    message: expect.stringContaining("over 32 MB"),
    isOutage: false,
  });
});

test("a change to a local module is planned before the branch's job has found that module", async () => {
  const { workspace, url, open, commit, look, status } = await linked("github");
  commit({ "app/call.tf": 'module "net" {\n  source = "../net"\n}\n', "net/main.tf": data("a") });
  const fresh = await newWorkspace(admin);
  await connectTo(admin, fresh, { url, folder: "app" });
  const [pull, unrelated] = [open({ "net/main.tf": data("b") }), open({ "other/main.tf": data("b") })];
  await look();
  for (const name of [workspace, fresh]) {
    expect(status(pull, name)).toMatchObject({ description: "Planning" });
    expect(status(unrelated, name)).toMatchObject({ description: "None of its files change" });
  }
});

test("a deleted comment is replaced once though the reply is lost, and another account posts afresh", async () => {
  const { open, push, look, link, comment } = await linked("github");
  const pull = open({ "app/main.tf": data("b") });
  await look();
  forge.comments.length = 0;
  push(pull, { "app/main.tf": data("c") });
  forge.intercept = ({ method, url }, answer) =>
    method === "POST" && url.endsWith("/comments") ? (answer(), [502]) : undefined;
  await look();
  forge.intercept = undefined;
  await link();
  await look();
  expect(forge.comments).toHaveLength(1);
  expect(comment(pull)).toContain(pull.head.slice(0, 7));

  const requests = forge.requests.length;
  forge.intercept = ({ url }) => (url.endsWith("/user") ? [200, {}, { login: "successor" }] : undefined);
  await link({ apiToken: forge.token });
  await look();
  expect(forge.requests.slice(requests).filter((line) => !line.startsWith("GET"))).toEqual([
    expect.stringMatching(/^POST .*statuses/),
    expect.stringMatching(/^POST .*comments/),
  ]);
});

test("a commit or an apply on the branch plans again the pull requests that it affects, and no other", async () => {
  const { workspace, url, open, commit, look, status, comment } = await linked("github");
  const [pull] = [open({ "app/main.tf": data("b") }), open({ "other/main.tf": data("b") })];
  await look();
  async function fetchesAfter(files) {
    commit(files);
    await poll({ url });
    server.fetches = 0;
    await look();
    return server.fetches;
  }
  expect(await fetchesAfter({ README: "" })).toBe(0);
  expect(await fetchesAfter({ "app/more.tf": data("x", "more") })).toBe(1);
  const [again, ofBranch, first] = await runsOf(workspace);
  expect(first).toMatchObject({ commit: pull.head, status: "stale" });
  expect(await takeTo("previewed", admin, again)).toMatchObject({ commit: pull.head, summary: { add: 1, change: 1 } });
  await takeTo("applied", admin, ofBranch);
  await look();
  expect(await takeTo("previewed", admin, latest(workspace))).toMatchObject({ summary: { add: 0, change: 1 } });

  await fetchesAfter({ "app/main.tf": data("z") });
  expect(status(pull)).toMatchObject({ state: "failure" });
  expect(comment(pull)).toContain("It conflicts with main");
  expect(comment(pull)).not.toContain("1 to change");
});

test("the accounts of a pull request and of a commit make authors, whatever their emails", async () => {
  const { workspace, url, open, change, git, commit, look } = await linked("github");
  const [writer, reader, other] = [await person("approver"), await person("approver"), await person("admin")];
  const record = async (by, { id: userId }, text) =>
    setForgeLogins(await authorize(by, "server.people", {}), { userId, forgeLogins: forgeLoginsSchema.parse(text) });
  await record(admin, writer, "@Writer");
  await record(admin, reader, "reader, another");
  await record(other, other, "mine");
  await expect(record(other, other, "")).rejects.toThrow("Only another admin");

  // A squash has none of the pull request's commits, and the forge has not yet told of this one.
  const pull = open({ "app/main.tf": data("b") });
  await look();
  await takeTo("previewed", admin, latest(workspace));
  const mergeCommit = commit({ "app/main.tf": data("b") }, "Squashed", "nobody@example.org");
  await poll({ url });
  const squashed = await takeTo("planned", admin, latest(workspace));
  await expect(approve(writer, squashed)).rejects.toThrow("You are an author");
  await look();
  change(pull, { state: "merged", mergeCommit });
  await look();
  expect(await mergedPullRequests(await latest(workspace))).toMatchObject([{ revisions: { count: 0 } }]);
  await takeTo("applied", other, planBranch(await may("workspace.plan", workspace)));
  await look();

  // Neither a pull request that was never listed nor a commit's account is known before the forge is asked.
  const unseen = open({ "app/main.tf": data("c") });
  git("merge", "-q", "--squash", unseen.head);
  change(unseen, { state: "merged", mergeCommit: commit({}) });
  forge.commitAuthors[commit({ "app/notes.tf": "" }, "Notes", "home@example.org")] = "reader";
  await poll({ url });
  const run = await takeTo("planned", admin, latest(workspace));
  for (const author of [writer, reader]) await approve(author, run);
  await look();
  await expect(apply(admin, run)).rejects.toThrow("Needs 1 more approval");
  await transaction((tx) => advance(tx, run, "discard"));
  commit({ "app/notes.tf": "# More" });
  await poll({ url });
  expect((await latest(workspace)).authorIds).toEqual(expect.arrayContaining([writer.id, reader.id]));
  await db().user.updateMany({ data: { forgeLogins: [] } });
});

test.each([
  ["before", false],
  ["after", true],
])("a merge that a force push removes %s it has a run is given up", async (_when, hasRun) => {
  const { workspace, url, id, open, git, commit, merge, look, comment } = await linked("github");
  const pull = open({ "app/main.tf": data("b") });
  await look();
  merge(pull);
  if (hasRun) await poll({ url }).then(look);
  git("reset", "-q", "--hard", "HEAD^");
  const isSettled = async () => (await db().pullRequest.findFirst({ where: { repositoryId: id } })).isSettled;
  await look();
  expect(await isSettled()).toBe(false);
  commit({ "app/main.tf": data("z") });
  await poll({ url });
  await takeTo("applied", admin, latest(workspace));
  await look();
  expect(await isSettled()).toBe(true);
  expect(comment(pull)).toContain("Not applied, as a force push has removed the merge.");
  expect(await mergedPullRequests(await latest(workspace))).toEqual([]);
  expect(forge.status(pull.mergeCommit, `plandock/${workspace} (apply)`)).toBeUndefined();
});

test.each([
  ["Failed", undefined],
  ["Undone", { isWhole: true, objects: [] }],
])("an apply that ends as %s goes back to the pull request", async (label, undo) => {
  const { workspace, url, open, merge, look, comment } = await linked("github");
  const pull = open({ "app/main.tf": data("b") });
  await look();
  merge(pull);
  await poll({ url });
  await look();
  const run = await takeTo("planned", admin, latest(workspace));
  await approve(admin, run);
  await apply(admin, run);
  const diagnostics = [{ severity: "error", summary: "It broke", detail: "" }];
  await finishApply(await claimRun(run.id), { diagnostics, undo } as never);
  await look();
  expect(comment(pull)).toContain(`[${label}](http://127.0.0.1:3000/runs/${run.id})`);
  expect(forge.status(pull.mergeCommit, `plandock/${workspace} (apply)`)).toMatchObject({
    state: "failure",
    description: label,
  });
  expect((await statusOf(admin, workspace)).difference).toBeDefined();
});

test.each(["none", "gitea"])("choosing the forge %s deletes the API token", async (other) => {
  const { workspace, url, id } = await linked("gitlab");
  const links = () => db().forgeLink.count({ where: { repositoryId: id } });
  await connectTo(admin, await newWorkspace(admin), { url, folder: "other" });
  expect(await links()).toBe(1);
  await connectTo(admin, workspace, { url, folder: "app", forge: other });
  expect(await links()).toBe(0);
  expect(JSON.stringify(await db().auditEntry.findFirst({ orderBy: { id: "desc" } }))).toContain(
    "no more pull requests",
  );
});

test("a token is tested, goes only where it was meant to, and is forgotten", async () => {
  const { workspace, id, link } = await linked("gitlab");
  await expect(link({ apiToken: "wrong" })).rejects.toThrow("refused the token");
  await expect(link({ address: `${forge.url}/elsewhere` })).rejects.toThrow("Give a token for");
  expect(forgeFormSchema.safeParse({ address: "http://forge.example" }).error.message).toContain("only over HTTPS");
  forge.intercept = () => [307, { Location: `${forge.url}/moved` }];
  await expect(link()).rejects.toThrow("redirects are not followed");
  forge.intercept = undefined;
  const grant = await may("workspace.settings", workspace);
  expect(JSON.stringify([await forgeSettings(grant), await db().auditEntry.findMany()])).not.toContain(forge.token);
  await unlinkForge(grant);
  expect(await db().queuedJob.count({ where: { forgeLinkId: id } })).toBe(0);
  await link({ apiToken: forge.token });
  await disconnect(grant);
  expect(await db().forgeLink.count({ where: { repositoryId: id } })).toBe(0);
});

test("the mock of GitHub refuses what its description does not allow", () => {
  const { checkRequest, reply } = operationAt("POST /repos/{owner}/{repo}/statuses/{sha}");
  expect(() => checkRequest({}, { state: "failed" })).toThrow("state");
  expect(() => checkRequest({}, { state: "failure", name: "x" })).toThrow("name");
  expect(() => reply(201, { id: "one" })).toThrow("id");
});
