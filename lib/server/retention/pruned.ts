import type { Run, Upload } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";

const DELETED = "Retention has deleted those files, as they were old and never applied. Upload them again.";

/** Another run may still have the same upload, but a pruned run has no more claim to it. */
export function refuseIfPruned(found: Pick<Run, "prunedAt"> | Pick<Upload, "pruned">): void {
  if ("pruned" in found ? found.pruned : found.prunedAt) refuse("conflict", DELETED);
}
