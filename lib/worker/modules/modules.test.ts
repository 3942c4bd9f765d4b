import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import tls from "node:tls";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Evaluation } from "@/lib/evaluation/evaluation";
import { apply as applyPlan } from "@/lib/evaluation/jobs/apply";
import { evaluateLine } from "@/lib/evaluation/jobs/console";
import { checkDrift } from "@/lib/evaluation/jobs/drift";
import { inspect } from "@/lib/evaluation/jobs/inspect";
import { findMissingModules } from "@/lib/evaluation/jobs/modules";
import { plan } from "@/lib/evaluation/jobs/plan";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { inspectDraft } from "@/lib/server/drafts/drafts";
import { purgeRun } from "@/lib/server/erasing/purge";
import { revertTo } from "@/lib/server/history/revert";
import { readState } from "@/lib/server/history/store";
import {
  accessSchema,
  addSource,
  changeSource,
  listSources,
  newSourceSchema,
  removeSource,
} from "@/lib/server/modules/sources";
import { ask } from "@/lib/server/queue/questions";
import { createRun, draftSchema, newRunSchema, planAgain } from "@/lib/server/runs/create";
import { readReview } from "@/lib/server/runs/details";
import { describeFiles, readRunFile } from "@/lib/server/runs/files";
import { inputsOf } from "@/lib/server/runs/inputs";
import {
  apply,
  approve,
  claimRun,
  fileSet,
  newWorkspace,
  person,
  queueRun,
  viewRun,
  withDatabase,
} from "@/lib/server/testing";
import { keyedHash } from "@/lib/server/storage/vault";
import { downloadFiles } from "@/lib/server/uploads/downloads";
import { readUpload } from "@/lib/server/uploads/manifest";
import { readSource } from "@/lib/server/uploads/sources";
import { createUpload, editUpload } from "@/lib/server/uploads/uploads";
import { startGitServer } from "@/lib/worker/git/testing/server";
import { withAnswers } from "@/lib/worker/git/testing/workspaces";
import { holding } from "@/lib/worker/held-lease";
import { loadJob } from "@/lib/worker/jobs";
import { workOn } from "@/lib/worker/runs";
import { installModules } from "./install";
import { startRegistry, tarOf } from "./testing";

const evaluation = (job) =>
  new Evaluation(job, {
    reporter: { event() {}, journal: async () => {} } as never,
    signal: new AbortController().signal,
  });

// The worker's own code, with the evaluation in this process.
vi.mock("@/lib/worker/child", () => ({
  planTime: () => ({}),
  inChild: (_options, work) =>
    work({
      findMissingModules,
      inspect: (job) => inspect(evaluation(job)),
      plan: (job, ...rest: [never, never, never]) => plan(evaluation(job), ...rest),
      apply: (job, approved) => applyPlan(evaluation(job), approved),
      evaluate: (job, state, line) => evaluateLine(evaluation(job), state, line),
    }),
}));

vi.mock("@/lib/server/storage/vault", { spy: true });

withDatabase();
withAnswers();

let admin, workspace, git, registry;
beforeAll(async () => {
  admin = await person("admin");
  git = await startGitServer({ tls: true });
  registry = await startRegistry(git);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", git.certificate);
  // Node itself reads that variable only when it starts.
  const [{ connect }, ca] = [tls, readFileSync(git.certificate)];
  vi.spyOn(tls, "connect").mockImplementation(((options) => connect({ ...options, ca })) as never);
});
afterAll(() => [git, registry].forEach((server) => server.stop()));
beforeEach(async () => {
  workspace = await newWorkspace(admin);
  await db().moduleSource.deleteMany();
  Object.assign(git, { token: undefined, fetches: 0, intercept: undefined });
  Object.assign(registry, { token: undefined, requests: [] });
});

const server = () => authorize(admin, "server.settings", {});
const planner = () => authorize(admin, "workspace.plan", { workspace });
const on = ({ id }, permission = "run.read", actor = admin) =>
  authorize(actor, permission as never, { runId: id }) as never;
const list = async (address, form = {}) => addSource(await server(), newSourceSchema.parse({ address, ...form }));
const rowOf = ({ id }) => db().run.findUnique({ where: { id } });

const moduleOf = (input) =>
  `resource "terraform_data" "one" {\n  input = "${input}"\n}\noutput "value" { value = terraform_data.one.input }\n`;
const call = (source, more = "", name = "app") => `module "${name}" {\n  source = "${source}"\n  ${more}\n}\n`;

function limit(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.stubEnv(name, undefined));
}

async function worked(queued) {
  const run = await queued;
  await holding(await claimRun(run.id), (held) => workOn(held as never, new AbortController().signal));
  return viewRun(admin, run);
}
const planned = (main, others = {}, request = {}) =>
  worked(queueRun(admin, workspace, { "main.tf": main, ...others }, request));
const refusal = async (main, others = {}) => (await planned(main, others)).diagnostics[0];

async function applied(run) {
  expect(run.status, JSON.stringify(run.diagnostics)).toBe("planned");
  await approve(admin, run);
  await apply(admin, run);
  expect(await worked(run)).toMatchObject({ status: "applied" });
  return run;
}

test("nothing is fetched until an admin lists it, and each call's line says what to list", async () => {
  const { url } = git.add({ "main.tf": moduleOf("a") });
  const main = call(`git::${url}`) + call(`${registry.host}/acme/net/docker`, "", "net");
  await list(url.slice(0, -1));
  git.intercept = vi.fn();
  const { status, diagnostics } = await planned(main);
  expect(status).toBe("failed");
  expect(diagnostics).toMatchObject([
    {
      summary: "Module source not allowed",
      detail: expect.stringContaining(url),
      location: { file: "main.tf", line: 1 },
    },
    {
      detail: expect.stringContaining(`https://${registry.host}/acme/net/docker, which is not listed`),
      location: { line: 5 },
    },
  ]);
  expect(git.intercept).not.toHaveBeenCalled();
  expect(registry.requests).toEqual([]);
});

test("a run keeps the commit that it planned, and the next plan shows a branch that has moved", async () => {
  const { url, first, commit } = git.add({ "app/main.tf": moduleOf("a") });
  await list(git.url);
  const source = `git::${url}//app?ref=main`;
  const one = await planned(call(source));
  expect(one.modules).toEqual([{ address: "module.app", source, commit: first }]);

  const second = commit({ "app/main.tf": moduleOf("b") });
  await applied(one);
  const inputs = inputsOf(await rowOf(one));
  expect(JSON.stringify(await ask("evaluate", { inputs, expression: "module.app.value" }, "lane"))).toContain(
    '\\"a\\"',
  );
  expect(git.fetches).toBe(1);

  const two = await worked(planAgain(await on(one, "run.plan-again")));
  expect(two).toMatchObject({ summary: { change: 1 }, modules: [{ commit: second, was: { commit: first } }] });
  const file = ".terraform/modules/app/app/main.tf";
  expect((await readReview(await on(two))).causes["module.app.terraform_data.one"]).toMatchObject([
    { kind: "edit", location: { file, line: 2 } },
  ]);
  expect((await describeFiles(await on(two))).files.filter(({ change }) => change)).toEqual([
    { path: file, change: "changed" },
  ]);
  expect(await readRunFile(await on(two), file)).toMatchObject({
    before: { text: moduleOf("a") },
    after: { text: moduleOf("b") },
  });
  await applied(two);

  await db().moduleSource.deleteMany();
  const revert = await worked(revertTo(await planner(), 1));
  const again = await applied(await worked(planAgain(await on(revert, "run.plan-again"))));
  expect(again).toMatchObject({ modulesKeptFromRun: one.number, modules: [{ commit: first }] });
  const { job } = await loadJob(inputsOf(await rowOf(again)));
  const row = await db().workspace.findUnique({ where: { name: workspace } });
  expect(await checkDrift(evaluation(job), await readState(row, row.serial))).toMatchObject({ status: "clean" });

  const draft = { uploadId: inputs.uploadId, basedOnId: again.id };
  expect((await inspectDraft(await planner(), draftSchema.parse(draft))).diagnostics).toEqual([]);
  const destroy = createRun(await planner(), newRunSchema.parse({ ...draft, options: { mode: "destroy" } }));
  expect(await worked(destroy)).toMatchObject({ status: "planned", summary: { destroy: 1 } });
  expect(git.fetches).toBe(2);
});

test("tags, commits, subfolders and modules that call others are fetched, each repository and ref once", async () => {
  const leaf = git.add({ "main.tf": moduleOf("old") });
  leaf.git("tag", "-am", "One", "v1");
  const newest = leaf.commit({ "main.tf": moduleOf("new") });
  const outer = git.add({
    "a/main.tf": call("../b", "", "b"),
    "b/main.tf": call(`git::${leaf.url}?ref=v1`, "", "leaf"),
  });
  await list(git.url);
  const calls = {
    outer: `${outer.url}//a`,
    tag: `${leaf.url}?ref=v1&depth=1`,
    head: leaf.url,
    id: `${leaf.url}?ref=${leaf.first}`,
  };
  const main = Object.entries(calls)
    .map(([name, source]) => call(`git::${source}`, "", name))
    .join("");
  const run = await worked(queueRun(admin, workspace, { "infra/main.tf": main, README: "" }));
  expect(run.summary.add).toBe(4);
  expect(Object.fromEntries(run.modules.map(({ address, commit }) => [address, commit]))).toEqual({
    "module.outer": outer.first,
    "module.outer.module.b.module.leaf": leaf.first,
    "module.tag": leaf.first,
    "module.head": newest,
    "module.id": leaf.first,
  });
  expect(git.fetches).toBe(4);
  expect((await planned(call(`git::${leaf.url}?ref=${leaf.first.slice(0, 8)}`))).modules).toMatchObject([
    { commit: leaf.first },
  ]);
});

test("what cannot be fetched or loaded says why, at its line", async () => {
  const { url, commit } = git.add({ "main.tf": "", "bad/main.tf": "resource {\n" });
  commit({ "circle/main.tf": call(`git::${url}//circle`) });
  await list(git.url);
  for (const [source, words] of [
    [`git::${url}?ref=absent`, "has no absent"],
    [`git::${url}?ref=--all`, "not a name that git allows"],
    [`git::${url}//absent`, "no .tf file"],
    [`git::${url}//../..`, "outside the repository"],
    [`git::${url}/../other`, "does not fetch from"],
    [`git::${url.replace("//", "//dev:hunter2@")}`, "a credential belongs under Settings"],
    ["git::file:///absent", "does not fetch from"],
    [`${git.url}/page`, "no git repository, .zip or .tar.gz"],
  ]) {
    const { detail, location } = await refusal(call(source));
    expect(detail).toContain(words);
    expect(detail).not.toContain("hunter2");
    expect(location).toMatchObject({ file: "main.tf", line: 1 });
  }
  expect(await refusal(call(`git::${url}//circle`))).toMatchObject({
    summary: "Module calls itself",
    quote: { firstLine: 1 },
  });
  expect((await refusal(call(`git::${url}//bad`))).quote.lines).toContain("resource {");
  expect((await refusal(call(`git::${url}`), { ".terraform": { link: "other" }, "other/x": "" })).detail).toContain(
    "in the way",
  );
});

test("the upload's limits and the time limit hold for all modules together", async () => {
  const { url } = git.add({ "main.tf": "", data: "x".repeat(600_000) });
  await list(git.url);
  limit("PLANDOCK_MAX_UPLOAD_MB", "1");
  expect(await refusal(call(`git::${url}`) + call(`git::${url}`, "", "twin"))).toMatchObject({
    detail: expect.stringContaining("PLANDOCK_MAX_UPLOAD_MB"),
    location: { line: 5 },
  });
  limit("PLANDOCK_MAX_FETCH_SECONDS", "1");
  git.intercept = () => true;
  expect((await refusal(call(`git::${url}`))).detail).toContain("All modules together took over 1 s");
});

test("archives count towards the limits even if no module is found in them", async () => {
  const archive = await tarOf({ data: "x".repeat(600_000) });
  const names = ["a", "b", "c"];
  for (const name of names) registry.files[`/big/${name}.tar.gz`] = archive;
  await list(`https://${registry.host}/big`);
  limit("PLANDOCK_MAX_UPLOAD_MB", "1");
  const main = names.map((name) => call(`https://${registry.host}/big/${name}.tar.gz//absent`, "", name)).join("");
  expect((await planned(main)).diagnostics).toMatchObject([
    { detail: expect.stringContaining("has no .tf file") },
    { detail: expect.stringContaining("PLANDOCK_MAX_UPLOAD_MB") },
  ]);
  expect(registry.requests).toHaveLength(2);
});

test("many calls of one source leave the event loop free, and too many are refused before any fetch", async () => {
  const turns = [];
  let turn = 0;
  const download = { files: fileSet({ "main.tf": "" }), subfolder: "." };
  const get = () => (turns.push(turn), setImmediate(() => turn++), download);
  function install(length) {
    const main = Array.from({ length }, (_, index) => call(`git::${git.url}/one`, "", `m${index}`)).join("");
    const finder = { findMissingModules: async (files, root) => findMissingModules(files, root) };
    const job = { files: fileSet({ "main.tf": main }), root: "." };
    return installModules(finder, job as never, { cache: { get, has: () => true } as never });
  }
  expect((await install(501)).diagnostics).toMatchObject([
    { detail: expect.stringContaining("at most 500 module blocks"), location: { line: 2001 } },
  ]);
  expect(turns).toEqual([]);
  expect((await install(500)).diagnostics).toEqual([]);
  expect(new Set(turns).size).toBe(500);
});

test("a run's digest covers its modules' commits and files", async () => {
  const { url, first } = git.add({ "main.tf": moduleOf("a") });
  await list(git.url);
  const { digest, modules } = await rowOf(await planned(call(`git::${url}`)));
  // A digest is salted, so two runs' always differ. What was hashed tells more.
  const { calls, results } = vi.mocked(keyedHash).mock;
  const [covered] = calls[results.findIndex(({ value }) => value === digest)];
  expect(covered).toContain(first);
  expect(covered).toContain(modules.filesHash);
});

test("a registry gives the newest version that is admitted, and its download and redirects must be listed too", async () => {
  const [base, repository] = [`https://${registry.host}`, git.add({ "sub/main.tf": moduleOf("git") })];
  const archive = await tarOf({ "net-1/sub/main.tf": moduleOf("archive") });
  Object.assign(registry.files, { "/get/net": `${base}/store/net?signature=1`, "/store/net": archive });
  const versions = { "1.0.0": `git::${repository.url}`, "2.0.0": "/absent.zip" };
  registry.modules["acme/net/docker"] = versions;
  const main = call(`${registry.host}/acme/net/docker//sub`, 'version = "~> 1.0"');

  registry.token = "registry-secret";
  await list(`${registry.host}/acme/net`);
  expect((await refusal(main)).detail).toContain("answered 401. An admin can give its source a token");
  const [{ id }] = await listSources(await server());
  await changeSource(await server(), { id, ...accessSchema.parse({ token: registry.token }) });
  expect((await refusal(main)).detail).toContain(`keeps version 1.0.0 at ${repository.url}, which is not listed`);
  await list(repository.url);
  expect((await applied(await planned(main))).modules).toMatchObject([{ version: "1.0.0", commit: repository.first }]);

  versions["1.1.0"] = "/get/net//*?archive=tar.gz";
  await list(`${base}/get`);
  expect((await refusal(main)).detail).toContain(`redirected to ${base}/store/net, which is not listed`);
  expect(registry.requests.at(-1).url).toBe("/get/net");
  await list(`${base}/store`);
  const checksum = `sha256:${createHash("sha256").update(archive).digest("hex")}`;
  expect(await planned(main)).toMatchObject({
    summary: { change: 1 },
    modules: [{ version: "1.1.0", checksum, was: { version: "1.0.0" } }],
  });
  expect(registry.requests.filter(({ url, authorization }) => authorization && /^\/(get|store)/.test(url))).toEqual([]);

  expect((await refusal(main.replace("1.0", "3.0"))).detail).toContain("The newest is 2.0.0");
  expect((await refusal(call(`${registry.host}/acme/net/aws`))).summary).toBe("Module not found");
});

test("a token is stored encrypted, is used under its address, and each change is audited", async () => {
  const main = call(`git::${git.add({ "main.tf": moduleOf("a") }).url}`);
  git.token = "git-secret";
  await expect(list("http://127.0.0.1/team", { token: "x" })).rejects.toThrow("only over HTTPS");
  await list(git.url, { token: git.token });
  await expect(list(`${git.url}/`)).rejects.toThrow("listed already");
  const [source] = await listSources(await server());
  const change = async (form) =>
    changeSource({ ...(await server()), version: source.version }, { id: source.id, ...accessSchema.parse(form) });
  await change({});
  expect((await planned(main)).status).toBe("planned");
  expect(Buffer.from((await db().moduleSource.findFirst()).sealedCredential).includes(git.token)).toBe(false);

  await change({ forgetsToken: true });
  await expect(change({ token: "late" })).rejects.toThrow("has changed since");
  expect((await refusal(main)).detail).toContain("Give a token");
  await removeSource(await server(), source.id);
  const rows = await db().auditEntry.findMany({
    where: { action: { startsWith: "module-source" } },
    orderBy: { id: "desc" },
    take: 3,
  });
  expect(rows.map(({ action }) => action.split(".")[1])).toEqual(["remove", "change", "add"]);
  expect(JSON.stringify([source, rows])).not.toContain(git.token);
});

test("modules that come with the files are used as they are, unless their source has changed", async () => {
  const { url } = git.add({ "main.tf": moduleOf("fetched") });
  const Modules = ["app", "old"].map((Key) => ({
    Key,
    Source: "git::https://127.0.0.1:1/x",
    Dir: `.terraform/modules/${Key}`,
  }));
  await list(git.url);
  const run = await planned(call(Modules[0].Source) + call(`git::${url}`, "", "old"), {
    ".terraform/modules/modules.json": JSON.stringify({ Modules }),
    ".terraform/modules/app/main.tf": moduleOf("sent"),
    ".terraform/modules/old/other.tf": moduleOf("stale"),
  });
  expect(run).toMatchObject({ summary: { add: 2 }, modules: [{ address: "module.old" }] });
});

test("a default that reaches a fetched module's sensitive variable is masked in the form, the source and an edit", async () => {
  const { url } = git.add({ "main.tf": `variable "password" { sensitive = true }\n${moduleOf("a")}` });
  const main = `variable "word" { default = "hunter2" }\n${call(`git::${url}`, "password = var.word")}`;
  const { id: uploadId } = await createUpload(await planner(), fileSet({ "main.tf": main }));
  expect(JSON.stringify(await readSource(await planner(), uploadId, "main.tf"))).not.toContain("hunter2");
  const inspected = async () => inspectDraft(await planner(), draftSchema.parse({ uploadId }));
  expect((await inspected()).diagnostics).toMatchObject([{ summary: "Module source not allowed" }]);
  await list(git.url);
  await inspected();
  expect(await inspected()).toMatchObject({ diagnostics: [], variables: [{ name: "word", masked: true }] });
  expect(git.fetches).toBe(1);

  const run = await worked(createRun(await planner(), newRunSchema.parse({ uploadId })));
  const { text } = (await readSource(await planner(), uploadId, "main.tf")) as never;
  expect(text).not.toContain("hunter2");
  expect(String(gunzipSync(await downloadFiles(await on(run, "run.download"))))).not.toContain("hunter2");
  const edited = await editUpload(await planner(), uploadId, fileSet({ "main.tf": `${text}# Edited\n` }), []);
  expect(String((await readUpload(edited.id)).get("main.tf").content)).toContain("hunter2");
  expect(JSON.stringify(await readSource(await planner(), edited.id, "main.tf"))).not.toContain("hunter2");
});

test("a default that goes to a module is masked until that very module is fetched", async () => {
  const [open, closed] = ["", "sensitive = true"].map((flag) =>
    git.add({ "main.tf": `variable "word" { ${flag} }\n${moduleOf("a")}` }),
  );
  await list(git.url);
  const calling = ({ url }) => `variable "word" { default = "hello" }\n${call(`git::${url}`, "word = var.word")}`;
  const upload = async (module) => (await createUpload(await planner(), fileSet({ "main.tf": calling(module) }))).id;
  const shown = async (id) => (await readSource(await planner(), id, "main.tf"))["text"];
  const uploadId = await upload(open);
  const masked = await shown(uploadId);
  expect(masked).not.toContain("hello");
  await worked(createRun(await planner(), newRunSchema.parse({ uploadId })));
  expect(await shown(uploadId)).toContain("hello");
  expect(await shown((await editUpload(await planner(), uploadId, fileSet({ "main.tf": masked }), [])).id)).toContain(
    "hello",
  );
  expect(await shown(await upload(closed))).not.toContain("hello");
});

test("a purge erases a run's modules, but no file that another run fetched", async () => {
  const text = moduleOf("purged");
  const { url } = git.add({ "main.tf": text });
  await list(git.url);
  const [fetcher, sender] = [await planned(call(`git::${url}`)), await planned(text)];
  await purgeRun(await on(sender, "run.purge"));
  expect(await readRunFile(await on(fetcher), ".terraform/modules/app/main.tf")).toMatchObject({ after: { text } });
  const { filesHash: hash } = (await rowOf(fetcher)).modules;
  await purgeRun(await on(fetcher, "run.purge"));
  expect(await db().blob.count({ where: { hash } })).toBe(0);
  expect((await viewRun(admin, fetcher)).modules).toEqual([]);
});
