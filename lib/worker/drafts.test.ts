import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Evaluation } from "@/lib/evaluation/evaluation";
import { inspect } from "@/lib/evaluation/jobs/inspect";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { inspectDraft, planDraft } from "@/lib/server/drafts/drafts";
import { readDraftSource, showBrokenFile } from "@/lib/server/drafts/mending";
import { dropDraft, saveDraft, savingSchema } from "@/lib/server/drafts/saved";
import { startDraft } from "@/lib/server/drafts/start";
import { purgeRun } from "@/lib/server/erasing/purge";
import { createRun, draftSchema, newRunSchema } from "@/lib/server/runs/create";
import { inputsOf } from "@/lib/server/runs/inputs";
import { fileSet, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { downloadPatch } from "@/lib/server/uploads/downloads";
import { createUpload, editUpload } from "@/lib/server/uploads/uploads";
import { loadJob } from "./jobs";
import { takeTo } from "./testing";

// The worker's answer, without a worker.
vi.mock("@/lib/server/queue/questions", () => ({
  ask: async (_kind, inputs) =>
    inspect(new Evaluation((await loadJob(inputs)).job, { reporter: undefined, signal: undefined })),
}));

withDatabase();

let ana, bo, workspace;
beforeAll(async () => void ([ana, bo] = [await person("admin"), await person("planner")]));
beforeEach(async () => void (workspace = await newWorkspace(ana)));

const as = (actor) => authorize(actor, "workspace.plan", { workspace });
const start = async (actor, entry = {}) => startDraft(await as(actor), { destroy: false, ...entry });
const uploadOf = async ({ id }) => (await db().run.findUnique({ where: { id } })).uploadId;
const upload = async (actor, files) => (await createUpload(await as(actor), fileSet(files))).id;
const edit = async (actor, id, files, removed = []) =>
  (await editUpload(await as(actor), id, fileSet(files), removed)).id;
const runOf = async (uploadId) => createRun(await as(ana), newRunSchema.parse({ uploadId }));
const inspected = async (draft) => inspectDraft(await as(ana), { ...draftSchema.parse(draft), ...draft });

const main = (input) => `resource "terraform_data" "a" { input = ${JSON.stringify(input)} }\n`;
const VARIABLES = `
  variable "size" {
    type    = number
    default = 1
  }
  variable "stage" { default = "dev" }
  variable "key" {
    sensitive = true
    default   = "none"
  }`;

async function save(actor, { entry, pageId, saved, content }, changes, more = {}) {
  const saving = { entry, pageId, version: saved?.version, content: { ...content, ...changes }, ...more };
  return saveDraft(await as(actor), savingSchema.parse(saving));
}

test("it starts from what is applied, and offers a later run, whose values come with its files", async () => {
  const applied = await takeTo("applied", ana, queueRun(ana, workspace, { "main.tf": main(1) }));
  const later = await takeTo("planned", ana, queueRun(bo, workspace, { "main.tf": main(2) }));
  expect(await start(ana)).toMatchObject({
    content: { uploadId: await uploadOf(applied), basedOnId: applied.id },
    laterRuns: [{ id: later.id, createdBy: bo.email, waitsFor: "approval" }],
  });
  expect(await start(ana, { fromRunId: later.id })).toMatchObject({
    content: { uploadId: await uploadOf(later), basedOnId: later.id },
    applied: { id: applied.id },
    laterRuns: [],
  });
});

test("a draft is one person's in one workspace and for one entry, and is stored encrypted", async () => {
  await save(ana, await start(ana), { message: "mine", edits: [["prod.tfvars", "planted-secret"]] });
  expect(await start(ana)).toMatchObject({ saved: {}, content: { message: "mine" }, otherDrafts: [] });
  expect(await start(ana, { destroy: true })).toMatchObject({ saved: undefined, otherDrafts: [{ entry: "" }] });
  expect(await start(bo)).toMatchObject({ saved: undefined, otherDrafts: [] });
  for (const { sealed } of await db().savedDraft.findMany())
    expect(Buffer.from(sealed).includes("planted")).toBe(false);
  workspace = await newWorkspace(ana);
  expect((await start(ana)).saved).toBeUndefined();
});

test("a typed secret comes back to no page, reaches the run, and the draft ends with the plan", async () => {
  const uploadId = await upload(ana, { "main.tf": VARIABLES });
  await save(ana, await start(ana), { uploadId, typed: [{ name: "key", text: "planted-secret", secret: true }] });
  const restored = await start(ana);
  expect(JSON.stringify(restored)).not.toContain("planted");
  await save(ana, restored, { message: "saved again without it" });

  const kept = { uploadId, entry: "", kept: ["key"] };
  const bare = await upload(ana, { "main.tf": 'variable "key" {}' });
  expect(JSON.stringify(await inspected({ ...kept, uploadId: bare }))).not.toContain("planted");
  await expect(planDraft(await as(bo), { ...newRunSchema.parse(kept), ...kept })).rejects.toThrow("Type it again");
  // A page that has not seen the draft as it is now leaves it.
  await planDraft(await as(ana), { ...newRunSchema.parse(kept), ...kept, draftVersion: "older" });
  const { version: draftVersion } = (await start(ana)).saved;
  const run = await planDraft(await as(ana), { ...newRunSchema.parse(kept), ...kept, draftVersion });
  expect(inputsOf(run).variables).toEqual([{ name: "key", text: "planted-secret" }]);
  expect((await start(ana)).saved).toBeUndefined();
});

test("one page does not silently save over another, nor bring back a draft that has ended", async () => {
  const [one, other] = [await start(ana), await start(ana)];
  await save(ana, one, { message: "one" });
  await save(ana, one, { message: "one, whose last answer was lost" });
  await expect(save(ana, other, { message: "other" })).rejects.toThrow("changed on another page");
  await save(ana, other, { message: "other" }, { overwrites: true });
  const restored = await start(ana);
  expect(restored.content.message).toBe("other");
  await dropDraft(await as(ana), "");
  await expect(save(ana, restored, {})).rejects.toThrow("planned or dropped");
});

test("a draft ends after 30 days, and with the purge of its run", async () => {
  const run = await takeTo("planned", ana, queueRun(ana, workspace, { "main.tf": main("leaked") }));
  await save(bo, await start(bo, { fromRunId: run.id }), { edits: [["main.tf", main("leaked too")]] });
  await save(bo, await start(bo), { message: "unrelated" });
  await purgeRun(await authorize(ana, "run.purge", { runId: run.id }));
  expect(await start(bo)).toMatchObject({ content: { message: "unrelated" }, otherDrafts: [], laterRuns: [] });

  await db().savedDraft.updateMany({ data: { updatedAt: new Date(Date.now() - 31 * 86_400_000) } });
  await save(bo, await start(bo), { message: "new" });
  expect(await db().savedDraft.count()).toBe(1);
});

test("a bad value or file leaves the other values, and its error names its variable", async () => {
  const uploadId = await upload(ana, {
    "main.tf": VARIABLES,
    "a.auto.tfvars": 'stage = "prod"',
    "b.auto.tfvars": "x = [",
  });
  for (const type of ["number", undefined]) {
    const { variables, diagnostics } = await inspected({ uploadId, variables: [{ name: "size", type, text: "many" }] });
    expect(variables[1]).toMatchObject({ name: "stage", text: "prod" });
    expect(diagnostics).toMatchObject([
      { location: { file: "b.auto.tfvars" }, variable: undefined },
      { variable: "size" },
    ]);
  }
});

test("the differences name files and values, and never a secret's text", async () => {
  const files = { "main.tf": main(1) + VARIABLES, "old.tf": "" };
  const typed = (stage, key) => ({ variables: Object.entries({ stage, key }).map(([name, text]) => ({ name, text })) });
  const applied = await takeTo("applied", ana, queueRun(ana, workspace, files, typed("test", "planted-one")));
  const same = { uploadId: await uploadOf(applied), basedOnId: applied.id };
  expect((await inspected(same)).differences).toMatchObject({ files: [], values: [] });

  const uploadId = await edit(ana, same.uploadId, { "new.tf": "" }, ["old.tf"]);
  const { differences } = await inspected({ ...same, uploadId, ...typed("prod", "planted-two") });
  expect(Object.fromEntries(differences.files)).toEqual({ "new.tf": "added", "old.tf": "removed" });
  expect(differences.values).toEqual([
    { name: "stage", before: "test", after: "prod", origin: "this run", secret: false },
    { name: "key", origin: "this run", secret: true },
  ]);
});

test("a variable file is shown only while it is broken, and only to whoever sent it", async () => {
  const broken = 'key = "planted';
  const id = await upload(bo, {
    "main.tf": "",
    "a.tfvars": broken,
    "b.tfvars": "key = bare",
    "good.tfvars": "key = 1",
  });
  const mayMend = async (actor, uploadId, path) => (await readDraftSource(await as(actor), uploadId, path)).mayMend;
  expect(await showBrokenFile(await as(bo), id, "a.tfvars")).toBe(broken);
  expect(await db().auditEntry.count({ where: { action: "upload.show-variables", workspace } })).toBe(1);
  expect(await mayMend(bo, id, "b.tfvars")).toBe(true);
  expect(await mayMend(bo, id, "good.tfvars")).toBe(false);
  await expect(showBrokenFile(await as(ana), id, "a.tfvars")).rejects.toThrow("whoever uploaded it");

  const edited = await edit(ana, id, { "link.tfvars": { link: "a.tfvars" }, "b.tfvars": "hers = [" });
  expect(await mayMend(ana, edited, "a.tfvars")).toBe(false);
  expect(await mayMend(ana, edited, "link.tfvars")).toBe(false);
  expect(await mayMend(ana, edited, "b.tfvars")).toBe(true);
  expect(await mayMend(bo, edited, "b.tfvars")).toBe(false);
  expect(await mayMend(bo, edited, "a.tfvars")).toBe(true);
});

test("an upload that lacks the applied edits is warned of, whether or not it is edited too", async () => {
  const pushed = { "main.tf": main("pushed") };
  const original = await upload(ana, pushed);
  const edited = await edit(ana, original, { "main.tf": main("edited") });
  const { number } = await takeTo("applied", ana, runOf(edited));
  const undone = async (uploadId) => (await viewRun(ana, await runOf(uploadId))).undoesEditsOf?.number;
  const other = { "other.tf": "# more" };
  expect(await undone(await upload(ana, pushed))).toBe(number);
  expect(await undone(await edit(ana, await upload(ana, pushed), other))).toBe(number);
  expect(await undone(await edit(ana, original, other))).toBe(number);
  expect(await undone(await edit(ana, await edit(ana, edited, other), { "main.tf": main("again") }))).toBeUndefined();
  expect(await undone(await upload(ana, { "main.tf": main("edited"), ...other }))).toBeUndefined();
});

test("a patch applies to a Windows checkout, and says what it leaves out", async () => {
  const before = "\ufeff# one\r\n# two\r\n";
  const original = await upload(ana, { "main.tf": before, "prod.tfvars": "a = 1" });
  const run = await runOf(await edit(ana, original, { "main.tf": "# one\n# 2\n", "prod.tfvars": 'a = "planted"' }));
  const patch = await downloadPatch(await authorize(ana, "run.download", { runId: run.id }));
  expect(patch).toContain('# Left out: "prod.tfvars" was changed, but it may hold secrets.');
  expect(patch).not.toContain("planted");

  const cwd = mkdtempSync(join(tmpdir(), "plandock-patch-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "main.tf"), before);
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd, input: patch });
  expect(readFileSync(join(cwd, "main.tf"), "utf8")).toBe("\ufeff# one\r\n# 2\r\n");
});
