"use server";
import { z } from "zod";
import { composeChoicesSchema } from "@/lib/jobs/compose";
import { convertUpload } from "@/lib/server/drafts/compose";
import { entryKeySchema } from "@/lib/server/drafts/content";
import { inspectDraft, planDraft, savedPartSchema } from "@/lib/server/drafts/drafts";
import { readDraftSource, showBrokenFile } from "@/lib/server/drafts/mending";
import { dropDraft } from "@/lib/server/drafts/saved";
import { modulesOfRun } from "@/lib/server/modules/run-modules";
import { draftSchema, newRunSchema } from "@/lib/server/runs/create";
import { exampleFiles } from "@/lib/server/uploads/examples";
import { readSource } from "@/lib/server/uploads/sources";
import { createUpload, describeUpload } from "@/lib/server/uploads/uploads";
import { action, newRunAction } from "./action";

export const uploadExampleAction = action(
  "workspace.plan",
  z.object({ example: z.string() }),
  async (grant, { example }) => describeUpload(await createUpload(grant, await exampleFiles(example))),
);

export const convertComposeAction = action(
  "workspace.plan",
  composeChoicesSchema.extend({ uploadId: z.string() }),
  (grant, { uploadId, name, files }) => convertUpload(grant, uploadId, { name, files }),
);

export const readSourceAction = action(
  "workspace.read",
  z.object({ uploadId: z.string(), path: z.string(), ofRun: z.string().optional() }),
  async (grant, { uploadId, path, ofRun }) =>
    readSource(grant, uploadId, path, await modulesOfRun(grant, uploadId, ofRun)),
);

const fileSchema = z.object({ uploadId: z.string(), path: z.string() });

export const readDraftSourceAction = action("workspace.plan", fileSchema, (grant, { uploadId, path }) =>
  readDraftSource(grant, uploadId, path),
);

export const showBrokenFileAction = action("workspace.plan", fileSchema, (grant, { uploadId, path }) =>
  showBrokenFile(grant, uploadId, path),
);

export const inspectDraftAction = action("workspace.plan", draftSchema.extend(savedPartSchema.shape), inspectDraft);

export const createRunAction = newRunAction("workspace.plan", newRunSchema.extend(savedPartSchema.shape), planDraft);

export const dropDraftAction = action("workspace.plan", z.object({ entry: entryKeySchema }), (grant, { entry }) =>
  dropDraft(grant, entry),
);
