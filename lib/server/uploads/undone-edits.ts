import { db } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { changedFiles } from "./manifest";

/** Whether `upload` is `earlier`, or was made by editing it. */
async function descendsFrom(upload: Upload, earlier: Upload): Promise<boolean> {
  const family = await db().upload.findMany({
    where: { workspaceId: upload.workspaceId, originalId: upload.originalId ?? upload.id },
  });
  const byId = new Map(family.map((member) => [member.id, member]));
  for (let step: Upload | undefined = upload; step; step = byId.get(step.parentId ?? "")) {
    if (step.manifestHash === earlier.manifestHash) return true;
    // Release 0.1.0 recorded only which upload an edit began with.
    if (step.originalId && !step.parentId) return step.originalId === earlier.originalId;
  }
  return false;
}

/** Whether `upload` lacks edits that were made in the browser for the `applied` one. */
export async function undoesEdits(upload: Upload, applied: Upload): Promise<boolean> {
  if (!applied.originalId || (await descendsFrom(upload, applied))) return false;
  const original = await db().upload.findUniqueOrThrow({ where: { id: applied.originalId } });
  const differing = await changedFiles(applied, upload);
  return [...(await changedFiles(original, applied)).keys()].some((path) => differing.has(path));
}
