import { beforeAll, beforeEach, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { requestChanges } from "@/lib/server/gate/approvals";
import { revertTo } from "@/lib/server/history/revert";
import { downloadState } from "@/lib/server/history/versions";
import { createRun, newRunSchema, planAgain } from "@/lib/server/runs/create";
import { listEvents } from "@/lib/server/runs/events";
import { readFull } from "@/lib/server/storage/blobs";
import { unseal } from "@/lib/server/storage/vault";
import { fileSet, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { readFiles } from "@/lib/server/uploads/manifest";
import { createUpload, editUpload } from "@/lib/server/uploads/uploads";
import { takeTo } from "@/lib/worker/testing";
import { purgeRun } from "./purge";
import { seenBy, unencryptedData } from "./testing";

withDatabase();
let admin, workspace;
beforeAll(async () => (admin = await person("admin")));
beforeEach(async () => (workspace = await newWorkspace(admin)));

const holding = (input) =>
  `resource "terraform_data" "a" { input = ${input} }\noutput "a" { value = terraform_data.a.input }\n`;
const run = (status, files, request) => takeTo(status, admin, queueRun(admin, workspace, files, request));
const on = (permission, { id }) => authorize(admin, permission, { runId: id });
const may = (permission) => authorize(admin, permission, { workspace });
const purge = async (run) => purgeRun(await on("run.purge", run));
const filesOf = async ({ id }) => readFiles((await db().run.findUniqueOrThrow({ where: { id } })).uploadId);

/** With the key too. */
async function isAnywhere(text) {
  const blobs = await readFull((await db().blob.findMany({ select: { hash: true } })).map(({ hash }) => hash));
  const sealed = [
    ...(await db().run.findMany()).map(({ sealedVariables }) => sealedVariables),
    ...(await db().fullPlan.findMany()).map(({ sealed }) => sealed),
  ];
  return [await unencryptedData(), ...blobs, ...sealed.map(unseal)].some((stored) => stored.includes(text));
}

test("a run that waits is discarded, and its files and values are gone even for someone with the key", async () => {
  const files = { "main.tf": `variable "v" {}\n${holding('["in-the-source", var.v]')}`, ".env": "KEY=in-a-file" };
  const mistake = await run("planned", files, { variables: [{ name: "v", text: "in-a-variable" }] });
  const secrets = ["in-the-source", "in-a-file", "in-a-variable"];
  expect(await Promise.all(secrets.map(isAnywhere))).toEqual([true, true, true]);
  await purge(mistake);
  expect(await Promise.all(secrets.map(isAnywhere))).toEqual([false, false, false]);
  expect((await viewRun(admin, mistake)).status).toBe("discarded");
  expect(await seenBy(admin, mistake)).toContain("terraform_data.a");
  expect(await db().auditEntry.count({ where: { action: "run.purge", runId: mistake.id } })).toBe(1);
  await expect(planAgain(await on("run.plan-again", mistake))).rejects.toThrow("purged");
  await expect(purge(mistake)).rejects.toThrow("purged already");
});

test("a file that is stored as a difference from the purged one stays whole", async () => {
  const padding = Array.from({ length: 600 }, (_, line) => `# line ${line} of a long file\n`).join("");
  const mistake = await run("planned", { "main.tf": padding + holding('"in-the-base"') });
  const mended = await run("planned", { "main.tf": padding + holding('"fine"') });
  expect(await db().blob.count({ where: { baseHash: { not: null } } })).toBeGreaterThan(0);
  await purge(mistake);
  expect(await isAnywhere("in-the-base")).toBe(false);
  expect(String((await filesOf(mended)).get("main.tf").content)).toBe(padding + holding('"fine"'));
  expect(await seenBy(admin, mended)).toContain("fine");
});

test("other runs keep the same files and are named, and drafts lose them with the last run", async () => {
  const files = { "main.tf": holding(1), ".env": "KEY=in-two-runs" };
  const draft = await createUpload(await may("workspace.plan"), fileSet(files));
  const edit = await editUpload(await may("workspace.plan"), draft.id, fileSet({ "main.tf": holding(2) }), []);
  const first = await takeTo(
    "planned",
    admin,
    createRun(await may("workspace.plan"), newRunSchema.parse({ uploadId: edit.id })),
  );
  const second = await run("planned", { ...files, "main.tf": holding(3) });
  await purge(first);
  expect((await listEvents(await on("run.read", first))).at(-1).elsewhere).toEqual([".env in run 2"]);
  expect([...(await filesOf(second)).keys()]).toEqual([".env", "main.tf"]);
  await purge(second);
  expect(await isAnywhere("in-two-runs")).toBe(false);
});

test("another workspace keeps its copy of the same file", async () => {
  const files = { "main.tf": holding('"in-two-workspaces"') };
  const theirs = await run("planned", files);
  workspace = await newWorkspace(admin);
  const ours = await run("planned", files);
  await purge(ours);
  expect((await listEvents(await on("run.read", ours))).at(-1).elsewhere).toEqual([]);
  expect(await seenBy(admin, theirs)).toContain("in-two-workspaces");
});

test("a request for changes still holds for the same files", async () => {
  const files = { "main.tf": holding('"objected-to"') };
  const [first, twin] = [await run("planned", files), await run("planned", files)];
  await requestChanges(await on("run.approve", first), { digest: first.digest, reason: "No" });
  await purge(first);
  expect((await viewRun(admin, twin)).tally.objections).toHaveLength(1);
});

function undoneWith({ id }, name) {
  const left = `The release's upload of /conf/${name} could not be taken back.`;
  const objects = [{ key: "a.b", outcome: "restored", left, text: `a.b is back. ${left}` }];
  return db().run.update({ where: { id }, data: { undo: { cause: "failure", isWhole: true, objects } } });
}

test("a purged run's undo still says what came back, but names no file", async () => {
  const undone = await run("planned", { "main.tf": holding('"undone"') });
  await undoneWith(undone, "secret");
  await purge(undone);
  const { undo } = await db().run.findUnique({ where: { id: undone.id } });
  expect(undo.objects).toEqual([{ key: "a.b", outcome: "restored", text: "a.b is back." }]);
});

test("an applied run can be purged once it is superseded, and history then shows its values nowhere", async () => {
  const main = { "main.tf": `variable "v" {}\n${holding('{ kept = "unrelated", env = ["KEY=${var.v}"] }')}` };
  const given = (text) => ({ variables: [{ name: "v", text }] });
  await run("applied", main, given("before"));
  const mistake = await run("applied", main, given("was-applied"));
  await expect(purge(mistake)).rejects.toThrow("Apply a run without the secret first");
  const mended = await run("applied", main, given("afterwards"));
  expect(await seenBy(admin, mended)).toContain("was-applied");
  await undoneWith(await run("unchanged", main, given("afterwards")), "was-applied");

  await purge(mistake);
  expect((await unencryptedData()).includes("was-applied")).toBe(false);
  expect(await seenBy(admin, mended)).toMatch(/afterwards.*unrelated/);
  expect(await downloadState(await may("workspace.download-state"), 2)).toContain("was-applied");
  await expect(revertTo(await may("workspace.plan"), 2)).rejects.toThrow("purged");
  await run("applied", main, given("and-on"));
});

test("a run that is still at work cannot be purged", async () => {
  await expect(purge(await queueRun(admin, workspace, { "main.tf": holding(1) }))).rejects.toThrow("still at work");
});
