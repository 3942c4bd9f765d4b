import { beforeEach, expect, test } from "vitest";
import { authorize, plandock } from "@/lib/server/access/authorize";
import { permissions } from "@/lib/server/access/permissions";
import { listAudit } from "@/lib/server/audit/log";
import { db } from "@/lib/server/database/client";
import { listRuns } from "@/lib/server/runs/listing";
import { apply, approve, newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { takeTo } from "./testing";

// Runs that Plandock starts by itself, as it would for a schedule or a git push.

withDatabase();
let admin, workspace;
beforeEach(async () => {
  admin = await person("admin");
  workspace = await newWorkspace(admin);
});

const files = { "main.tf": 'resource "terraform_data" "one" {}' };

test("Plandock starts a run, even in a restricted workspace, and a person approves and applies it", async () => {
  await db().workspace.update({ where: { name: workspace }, data: { restricted: true } });
  const run = await takeTo("applied", admin, queueRun(plandock, workspace, files));
  expect(run).toMatchObject({ createdBy: "Plandock", approvedBy: [admin.email], serial: 1 });
  const reader = await authorize(admin, "workspace.read", { workspace });
  expect(await listRuns(reader, 1)).toMatchObject([{ createdBy: "Plandock" }]);
  expect(await listAudit(undefined, { workspace }, 1)).toContainEqual(
    expect.objectContaining({ action: "run.create", actor: "Plandock" }),
  );
});

test("Plandock can neither approve nor apply", async () => {
  const run = await takeTo("planned", admin, queueRun(plandock, workspace, files));
  await expect(approve(plandock, run)).rejects.toThrow("Only a person can approve");
  expect((await viewRun(admin, run)).tally.counted).toBe(0);
  await approve(admin, run);
  await expect(apply(plandock, run)).rejects.toThrow("It takes the approver role to apply");
});

test("Plandock is refused all that needs a person", async () => {
  const { id: runId } = await queueRun(plandock, workspace, files);
  const personal = Object.entries(permissions).filter(([, rule]) => "inPerson" in rule);
  expect(personal.length).toBeGreaterThan(0);
  for (const [permission] of personal)
    await expect(authorize(plandock, permission as never, { workspace, runId } as never)).rejects.toThrow(
      "Only a person",
    );
});

test("a person stays an author of files that Plandock plans again", async () => {
  await person("approver");
  const { id: basedOnId, uploadId } = await queueRun(admin, workspace, files);
  const run = await takeTo("planned", admin, queueRun(plandock, workspace, files, { uploadId, basedOnId }));
  await expect(approve(admin, run)).rejects.toThrow("You are an author of this run");
});

test.each([
  ["a person", () => admin, "browser"],
  ["a token", () => ({ ...admin, token: { name: "ci", role: "planner" } }), "api"],
  ["Plandock", () => plandock, "generated"],
])("an upload by %s has its source", async (_who, actor, source) => {
  const { uploadId: id } = await queueRun(actor(), workspace, files);
  expect(await db().upload.findUnique({ where: { id } })).toMatchObject({ source });
});
