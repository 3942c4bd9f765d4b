import type { PlanOptions } from "@/lib/engine/types";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import type { StateEdit } from "@/lib/jobs/operation";
import { decodeState } from "@/lib/jobs/state";
import { editState } from "@/lib/jobs/state-edit";
import type { Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { readState } from "@/lib/server/history/store";
import { readFiles } from "@/lib/server/uploads/manifest";

/** Refuses at once what the plan would refuse later, so that a bad edit leaves no run behind. */
export async function checkEdit(
  workspace: Workspace,
  uploadId: string,
  edit: StateEdit,
  { mode, targets, excludes, replaces }: PlanOptions,
): Promise<void> {
  if (mode !== "normal" || targets.length + excludes.length + replaces.length > 0)
    refuse("invalid", "A run that only edits state is applied whole, and takes no plan options.");
  const files = await readFiles(uploadId, (path) => edit.kind === "move-in" && path === edit.path);
  const state = decodeState(await readState(workspace, workspace.serial));
  try {
    editState(state, edit, files);
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    refuse("invalid", error.diagnostics[0].detail);
  }
}
