import type { PlanOptions } from "@/lib/engine/types";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import type { Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import type { StateEdit } from "@/lib/server/runs/operation";
import { readFiles } from "@/lib/server/uploads/manifest";
import { editState } from "./edits";
import { decodeState } from "./encoded-state";
import { readState } from "./store";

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
