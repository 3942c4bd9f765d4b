import type { NamedCommit } from "@/lib/review/causes/commits";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { lastAppliedBefore } from "@/lib/server/runs/files";
import { shortId } from "./origin";

/** Every commit that has changed a run's files since those of the last apply. None, if they are not all known. */
export async function commitsSinceApplied(run: Run): Promise<NamedCommit[]> {
  const { git } = await db().upload.findUniqueOrThrow({ where: { id: run.uploadId } });
  if (!git?.since || git.since !== (await lastAppliedBefore(run))?.upload.git?.commit) return [];
  return git.commits.map(({ id, paths }) => ({ id: shortId(id), paths }));
}
