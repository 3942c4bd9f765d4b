import { beforeEach, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { startDraft } from "@/lib/server/drafts/start";
import { rollBackAlone } from "@/lib/server/gate/emergency";
import { findWaiting } from "@/lib/server/gate/waiting";
import { createRun, newRunSchema, planAgain } from "@/lib/server/runs/create";
import { readReview } from "@/lib/server/runs/details";
import { apply, approve, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { takeTo } from "./testing";

withDatabase();
let admin, workspace;
beforeEach(async () => {
  admin ??= await person("admin");
  workspace = await newWorkspace(admin);
});

const files = (input) => ({ "main.tf": `resource "terraform_data" "one" {\n  input = "${input}"\n}\n` });
const preview = (input, request = {}) =>
  takeTo("previewed", admin, queueRun(admin, workspace, files(input), { planOnly: true, ...request }));
const planner = () => authorize(admin, "workspace.plan", { workspace });
const uploadOf = async ({ id }) => (await db().run.findUnique({ where: { id } })).uploadId;

test("a plan-only run has a review, and no way to an apply", async () => {
  await db().workspace.update({ where: { name: workspace }, data: { allowsEmergencyRollback: true } });
  await takeTo("applied", admin, queueRun(admin, workspace, files("a")));
  const run = await preview("b", { operation: { kind: "revert", serial: 1 } });
  const as = (permission) => authorize(admin, permission, { runId: run.id });
  expect(run).toMatchObject({ planOnly: true, summary: { change: 1 }, emergencyOffer: undefined });
  expect((await findWaiting(await authorize(admin, "server.read", {}))).ids).toEqual([]);
  expect(await db().fullPlan.count({ where: { runId: run.id } })).toBe(0);
  await expect(approve(admin, run)).rejects.toThrow("plan-only");
  await expect(apply(admin, run)).rejects.toThrow("plan-only");
  await expect(rollBackAlone(await as("run.approve"), { digest: run.digest, reason: "x" })).rejects.toThrow(
    "plan-only",
  );

  expect(await planAgain(await as("run.plan-again"))).toMatchObject({ planOnly: true });
  expect(await queueRun(admin, workspace, files("c"), { basedOnId: run.id })).toMatchObject({ planOnly: true });
  const again = newRunSchema.parse({ uploadId: await uploadOf(run) });
  expect(await createRun(await planner(), again)).toMatchObject({ planOnly: true });
});

test("a plan-only run replaces no run, and starts no draft", async () => {
  const waiting = await takeTo("planned", admin, queueRun(admin, workspace, files("a")));
  await preview("b", { basedOnId: waiting.id });
  expect(await viewRun(admin, waiting)).toMatchObject({ status: "planned", plannedAgainAs: undefined });
  const draft = await startDraft(await planner(), { destroy: false });
  expect(draft).toMatchObject({ laterRuns: [{ uploadId: await uploadOf(waiting) }], content: { planOnly: false } });
});

test("a plan-only run with no changes is previewed too, and causes pass it over", async () => {
  await takeTo("applied", admin, queueRun(admin, workspace, files("a")));
  await preview("a");
  await preview("b");
  const run = await takeTo("planned", admin, queueRun(admin, workspace, files("b")));
  const { causes } = await readReview(await authorize(admin, "run.read", { runId: run.id }));
  expect(causes["terraform_data.one"]).toMatchObject([{ attribute: "input", kind: "edit" }]);
});
