import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, inject, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db, transaction } from "@/lib/server/database/client";
import { databaseBytes } from "@/lib/server/database/space";
import { saveDraft } from "@/lib/server/drafts/saved";
import { startDraft } from "@/lib/server/drafts/start";
import { purgeRun } from "@/lib/server/erasing/purge";
import { seenBy } from "@/lib/server/erasing/testing";
import { downloadState } from "@/lib/server/history/versions";
import * as pacing from "@/lib/server/pacing";
import { claimJob, LeaseLost } from "@/lib/server/queue/leases";
import { discardRun } from "@/lib/server/runs/apply";
import { createRun, newRunSchema, planAgain } from "@/lib/server/runs/create";
import { listEvents } from "@/lib/server/runs/events";
import { inputsOf } from "@/lib/server/runs/inputs";
import { openData } from "@/lib/server/startup";
import { readFull } from "@/lib/server/storage/blobs";
import { stageBlobs } from "@/lib/server/storage/staging";
import { newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { downloadFiles } from "@/lib/server/uploads/downloads";
import { readUpload } from "@/lib/server/uploads/manifest";
import { deleteWorkspace } from "@/lib/server/workspaces/deletion";
import { takeTo } from "@/lib/worker/testing";
import { cleanUp } from "./clean-up";
import { collectBlobs } from "./collect";
import { DAY_MS, queueDueCleanUp, readRetention, requestCleanUp, setRetention } from "./settings";

withDatabase();
let admin, workspace;
beforeAll(async () => {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  admin = await person("admin");
});
beforeEach(async () => (workspace = await newWorkspace(admin)));
afterAll(() => void vi.useRealTimers());

const may = (permission, run?) => authorize(admin, permission, { workspace, runId: run?.id });
const config = (input) => `resource "terraform_data" "a" { input = ${input} }\n`;
const run = (status, files, request?) => takeTo(status, admin, queueRun(admin, workspace, files, request));
const rowOf = ({ id }) => db().run.findUniqueOrThrow({ where: { id } });
const textOf = async (run) => String((await readUpload((await rowOf(run)).uploadId)).get("main.tf").content);
const pass = (days) => vi.setSystemTime(Date.now() + days * DAY_MS);
const work = (lease) => cleanUp(lease, new AbortController().signal);

async function discarded(files, request?) {
  const made = await run("planned", files, request);
  await discardRun(await may("run.discard", made));
  return made;
}

async function cleanUpAfter(days) {
  pass(days);
  await queueDueCleanUp();
  await work(await claimJob({ kind: "retention" }));
}

test("an old run that was never applied loses its files and events, the space comes back, and all else stays", async () => {
  const padding = Array.from({ length: 600 }, (_, line) => `# line ${line} of a long file\n`).join("");
  const old = await discarded({ "main.tf": padding + config(1), "big.bin": randomBytes(6e6) });
  const applied = await run("applied", { "main.tf": padding + config(2) });
  expect(await db().blob.count({ where: { baseHash: { not: null } } })).toBeGreaterThan(0);
  const drafted = await discarded({ "main.tf": config(3) });
  const waiting = await run("planned", { "main.tf": config(4) });
  const newest = await discarded({ "main.tf": config(5) });
  const state = await downloadState(await may("workspace.download-state"), 1);
  const [seen, audited] = [await seenBy(admin, applied), await db().auditEntry.count()];

  await cleanUpAfter(89);
  expect((await viewRun(admin, old)).prunedAt).toBeNull();
  const planner = await may("workspace.plan");
  const { entry, pageId, content } = await startDraft(planner, { fromRunId: drafted.id, destroy: false });
  await saveDraft(planner, { entry, pageId, content, overwrites: false } as never);
  await cleanUpAfter(2);
  const size = await databaseBytes();
  await cleanUpAfter(1);
  // PostgreSQL keeps for new rows what is not at a table's end.
  if (!inject("postgres")) expect(size - (await databaseBytes())).toBeGreaterThan(5.5e6);
  const blobs = await db().blob.findMany({ include: { parts: true } });
  expect(Buffer.concat(blobs.flatMap((blob) => [blob, ...blob.parts]).map(({ sealed }) => sealed)).length).toBeLessThan(
    1e5,
  );

  expect(await viewRun(admin, old)).toMatchObject({ status: "discarded", prunedAt: expect.any(String) });
  expect(await listEvents(await may("run.read", old))).toMatchObject([{ status: "discarded", by: admin.email }]);
  expect(await seenBy(admin, old)).toContain("terraform_data.a");
  await expect(planAgain(await may("run.plan-again", old))).rejects.toThrow("Retention has deleted those files");
  await expect(downloadFiles(await may("run.download", old))).rejects.toThrow("Retention has deleted those files");
  const { uploadId } = await rowOf(old);
  await expect(createRun(planner, newRunSchema.parse({ uploadId }))).rejects.toThrow("Retention has deleted");

  expect(await seenBy(admin, applied)).toBe(seen);
  expect(await downloadState(await may("workspace.download-state"), 1)).toBe(state);
  expect(await Promise.all([drafted, waiting, newest].map(textOf))).toEqual([3, 4, 5].map(config));
  expect(await db().auditEntry.count({ where: { action: { not: "retention.clean-up" } } })).toBe(audited + 1);

  await purgeRun(await may("run.purge", old));
  await expect(purgeRun(await may("run.purge", old))).rejects.toThrow("purged already");
});

test.for([
  ["before", [100]],
  ["after", [100, 2]],
] as const)("a purge %s a pruned run's blobs are due erases them, and spares an upload", async ([when, waits]) => {
  const padding = Array.from({ length: 600 }, (_, line) => `# line ${line} of ${when}\n`).join("");
  const secret = `hunter2-${when}`;
  const old = await discarded({ "main.tf": `${padding}# ${secret}\n${config(1)}`, "key.txt": secret });
  const [externalHash] = await stageBlobs([{ full: `plan with ${secret}` }]);
  await db().run.update({ where: { id: old.id }, data: { externalHash } });
  const applied = await run("applied", { "main.tf": padding + config(2) });
  for (const days of waits) await cleanUpAfter(days);
  const [uploading] = await stageBlobs([{ full: `on its way ${when}` }]);
  const stored = async () =>
    (await readFull((await db().blob.findMany({ select: { hash: true } })).map(({ hash }) => hash))).join();
  expect((await stored()).includes(secret)).toBe(true);

  await purgeRun(await may("run.purge", old));
  expect((await stored()).includes(secret)).toBe(false);
  expect(await db().blob.count({ where: { hash: uploading } })).toBe(1);
  expect(await textOf(applied)).toBe(padding + config(2));
});

test("a pruned run quotes no source, though another run keeps its files", async () => {
  const old = await run("failed", { "main.tf": config("var.none") });
  const newest = await run("failed", { "main.tf": config("var.other") });
  await db().run.update({ where: { id: newest.id }, data: { uploadId: (await rowOf(old)).uploadId } });
  expect((await viewRun(admin, old)).diagnostics[0].quote).toBeDefined();
  await cleanUpAfter(100);
  expect((await viewRun(admin, old)).diagnostics.map(({ quote }) => quote)).toEqual([undefined]);
});

test("a value that an applied run inherited still wins over a variable file that has not changed", async () => {
  const files = (more) => ({
    "main.tf": `variable "v" {}\n${config("var.v")}${more}`,
    "terraform.tfvars": 'v = "file"',
  });
  const typedIn = await run("planned", files(""), { variables: [{ name: "v", text: "typed" }] });
  const applied = await run("applied", files("# 2"), { basedOnId: typedIn.id });
  await cleanUpAfter(100);
  const next = await run("unchanged", files("# 3"), { basedOnId: applied.id });
  expect(inputsOf(await rowOf(next)).variables).toMatchObject([{ name: "v", text: "typed" }]);
});

test("files that are uploaded again while a clean-up is about to delete them stay whole", async () => {
  const files = { "main.tf": config('"again"'), "big.bin": randomBytes(6e6) };
  await discarded(files);
  await discarded({ "main.tf": config(0) });
  await cleanUpAfter(100);
  let again;
  await collectBlobs(new Date(), async (write) => {
    const result = await db().$transaction(write);
    // The large file has lost some of its parts, and nothing else may have gone yet.
    if ((await db().blobPart.count()) < 12) again ??= await queueRun(admin, workspace, files);
    return result;
  });
  const stored = await readUpload(again.uploadId);
  expect(String(stored.get("main.tf").content)).toBe(files["main.tf"]);
  expect(stored.get("big.bin").content.equals(files["big.bin"])).toBe(true);
  await discardRun(await may("run.discard", again));
});

test("only an empty workspace can be deleted, and nothing but the audit log is left of it", async () => {
  const remove = async (name = workspace) => deleteWorkspace(await may("workspace.settings"), name);
  const applied = await run("applied", { "main.tf": config('"only here"') });
  const { workspaceId, planHash } = await rowOf(applied);
  await expect(remove()).rejects.toThrow("Its state has resources.");
  await run("applied", { "main.tf": "" }, { options: { mode: "destroy" } });
  const queued = await queueRun(admin, workspace, { "main.tf": config(1) });
  await expect(remove()).rejects.toThrow("One of its runs is at work.");
  await takeTo("planned", admin, queued);
  await db().comment.create({ data: { runId: queued.id, by: admin.email, text: "Why?" } });
  await db().webhook.create({
    data: { workspaceId, name: "own", format: "json", kinds: [], sealedTarget: Buffer.from("") },
  });
  const failed = await rowOf(await run("failed", { "main.tf": config("var.none") }));
  const copy = Object.fromEntries(Object.entries(failed).filter(([, value]) => value !== null)) as typeof failed;
  await db().run.createMany({
    data: Array.from({ length: 30 }, (_, index) => ({ ...copy, id: `copy-${index}`, number: 5 + index })),
  });
  const other = await db().workspace.findUniqueOrThrow({ where: { name: await newWorkspace(admin) } });
  await db().logPart.createMany({
    data: ["own", "shared"].map((logId) => ({ logId, position: 0, sealed: Buffer.from("log") })),
  });
  await db().logHolder.createMany({
    data: [
      { logId: "own", workspaceId },
      ...[workspaceId, other.id].map((id) => ({ logId: "shared", workspaceId: id })),
    ],
  });
  await expect(remove("another")).rejects.toThrow(`Type ${workspace} to delete it.`);
  await db().runEvent.createMany({ data: Array(2100).fill({ runId: "copy-29", data: {} }) });

  const bringBack = (tx) => tx.workspace.update({ where: { id: workspaceId }, data: { archived: false } });
  vi.spyOn(pacing, "letOthersIn").mockImplementationOnce(async () => void (await transaction(bringBack)));
  await expect(remove()).rejects.toThrow("Someone has brought the workspace back");
  expect(await db().run.count({ where: { workspaceId } })).toBe(34);
  expect(await db().runEvent.count({ where: { runId: "copy-29" } })).toBe(100);
  expect(await db().stateVersion.findMany({ where: { workspaceId } })).toMatchObject([{ serial: 2 }]);
  await remove();

  await expect(may("workspace.read")).rejects.toThrow("There is no such workspace.");
  expect(await db().webhook.count()).toBe(0);
  const entries = await db().auditEntry.findMany({ where: { workspaceId }, orderBy: { id: "asc" } });
  expect([entries[0].action, entries.at(-1)]).toMatchObject([
    "workspace.create",
    { action: "workspace.delete", detail: "34 runs" },
  ]);
  for (const days of [200, 2]) await cleanUpAfter(days);
  expect(await db().blob.count({ where: { hash: planHash } })).toBe(0);
  expect(await db().logPart.findMany()).toMatchObject([{ logId: "shared" }]);
});

test("turning it off stops a clean-up, and a database with no such setting deletes nothing until it is turned on", async () => {
  const old = await discarded({ "main.tf": config(1) });
  await discarded({ "main.tf": config(2) });
  pass(400);
  const [grant, retention] = [await may("server.settings"), await readRetention()];
  await requestCleanUp(grant);
  const lease = await claimJob({ kind: "retention" });
  await setRetention(grant, { ...retention, isOn: false });
  await expect(work(lease)).rejects.toThrow(LeaseLost);

  await db().setting.deleteMany({ where: { name: { startsWith: "retention" } } });
  await openData();
  await queueDueCleanUp();
  await expect(requestCleanUp(grant)).rejects.toThrow("Retention is off.");
  expect([await claimJob({ kind: "retention" }), (await rowOf(old)).prunedAt]).toEqual([undefined, null]);
  await setRetention(grant, retention);
  await cleanUpAfter(0);
  expect((await rowOf(old)).prunedAt).not.toBeNull();
});
