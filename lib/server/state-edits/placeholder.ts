import { posix } from "node:path";
import { isConfiguration } from "@/lib/config/load/file-kinds";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { readFiles } from "@/lib/server/uploads/manifest";

/** What stands for the configuration of a state that moved in by itself. */
export const PLACEHOLDER = {
  content: Buffer.from("# Upload the configuration that this state belongs to.\n"),
  mode: 0o644,
};

/** Where a state that moves in by itself lies among the workspace's files. */
export const movedStatePath = (root: string): string => posix.join(root, "terraform.tfstate");

/** Call it before planning a run's files again: a plan of the placeholder destroys everything. */
export async function refusePlaceholder({ uploadId }: Run): Promise<void> {
  const files = await readFiles(uploadId, isConfiguration);
  if ([...files.values()].every(({ content }) => content.equals(PLACEHOLDER.content)))
    refuse(
      "conflict",
      "This state moved in without its configuration, so the run would destroy everything. Upload the configuration as a new run.",
    );
}
