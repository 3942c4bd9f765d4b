import type { Differences } from "@/lib/server/drafts/differences";
import type { FileChange } from "@/lib/server/uploads/manifest";
import type { DraftFiles } from "./use-draft-files";

/** How each file differs from the applied one. The server has compared the upload, and this adds the edits made since. */
export function fileChanges(
  stored: Differences["files"],
  { upload, edits }: Pick<DraftFiles, "upload" | "edits">,
): Map<string, FileChange> {
  const changes = new Map(stored);
  for (const [path, text] of edits) {
    const isApplied = changes.has(path) ? changes.get(path) !== "added" : upload?.paths.includes(path);
    if (text !== null) changes.set(path, isApplied ? "changed" : "added");
    else if (isApplied) changes.set(path, "removed");
    else changes.delete(path);
  }
  return changes;
}
