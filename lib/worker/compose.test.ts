import { expect, test, vi } from "vitest";
import { convertUpload as convertFiles } from "@/lib/evaluation/jobs/convert";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { convertUpload } from "@/lib/server/drafts/compose";
import { purgeRun } from "@/lib/server/erasing/purge";
import { createRun, newRunSchema } from "@/lib/server/runs/create";
import { readFull } from "@/lib/server/storage/blobs";
import { fileSet, newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { readFiles } from "@/lib/server/uploads/manifest";
import { createUpload, editUpload } from "@/lib/server/uploads/uploads";
import { takeTo } from "./testing";

// The worker's answer, without a worker.
vi.mock("@/lib/server/queue/questions", () => ({
  ask: async (_kind, { uploadId, workspace, choices }) => convertFiles(await readFiles(uploadId), workspace, choices),
}));

withDatabase();

test("a purge reaches the Compose files that a run was converted from", async () => {
  const admin = await person("admin");
  const grant = await authorize(admin, "workspace.plan", { workspace: await newWorkspace(admin) });
  const files = { "compose.yaml": "services: {web: {image: a}}", ".env": "PASSWORD=in-the-source" };
  const { upload } = await convertUpload(grant, (await createUpload(grant, fileSet(files))).id, {});
  const edit = await editUpload(grant, upload.id, fileSet({ "main.tf": 'resource "terraform_data" "a" {}' }), []);
  const run = await takeTo("planned", admin, createRun(grant, newRunSchema.parse({ uploadId: edit.id })));
  const stored = async () => String(await readFull((await db().blob.findMany()).map(({ hash }) => hash)));
  expect(await stored()).toContain("in-the-source");
  await purgeRun(await authorize(admin, "run.purge", { runId: run.id }));
  expect(await stored()).not.toContain("in-the-source");
});
