"use server";
import { z } from "zod";
import { inspectDraft } from "@/lib/server/drafts/drafts";
import { createRun, draftSchema, newRunSchema } from "@/lib/server/runs/create";
import { exampleFiles } from "@/lib/server/uploads/examples";
import { readSource } from "@/lib/server/uploads/sources";
import { createUpload, describeUpload } from "@/lib/server/uploads/uploads";
import { action, newRunAction } from "./action";

export const uploadExampleAction = action(
  "workspace.plan",
  z.object({ example: z.string() }),
  async (grant, { example }) => describeUpload(await createUpload(grant, await exampleFiles(example))),
);

export const readSourceAction = action(
  "workspace.read",
  z.object({ uploadId: z.string(), path: z.string() }),
  (grant, { uploadId, path }) => readSource(grant, uploadId, path),
);

export const inspectDraftAction = action("workspace.plan", draftSchema, inspectDraft);

export const createRunAction = newRunAction("workspace.plan", newRunSchema, createRun);
