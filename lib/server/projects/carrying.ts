// What later runs keep of a promotion.
import type { RunInputs } from "@/lib/jobs/inputs";
import type { Promotion } from "@/lib/jobs/operation";
import { db } from "@/lib/server/database/client";
import type { Run, Upload, Workspace } from "@/lib/server/database/generated/client";
import { yieldToFiles } from "@/lib/server/drafts/file-values";
import { wasAppliedWhole } from "@/lib/server/gate/authors";
import { findLastApplied } from "@/lib/server/history/versions";
import { carryVariables, type GivenVariable } from "@/lib/server/runs/inputs";
import { previousOf } from "./membership";

/** A promotion that is edited or planned again before it has been applied is still one, with its images and values. */
export function continuedPromotion(base: Run | null, upload: Upload): Promotion | undefined {
  if (base?.operation?.kind !== "promotion" || wasAppliedWhole(base)) return undefined;
  return [upload.id, upload.originalId].includes(base.uploadId) || upload.editedRunId === base.id
    ? base.operation
    : undefined;
}

/** A run that starts from no other, as a pipeline's does, still keeps the promoted values: without them it would roll back. */
export async function withPromotedValues(
  workspace: Workspace,
  given: readonly GivenVariable[],
  files: Pick<RunInputs, "uploadId" | "root" | "varFiles">,
): Promise<Pick<RunInputs, "variables" | "sensitiveNames" | "concealedNames">> {
  const promotedNames = (await previousOf(db(), workspace))?.project?.promotedNames ?? [];
  const applied = promotedNames.length > 0 ? await findLastApplied(workspace) : undefined;
  if (!applied) return carryVariables(null, given);
  const carried = await carryVariables(applied, given);
  const isPromoted = (name: string): boolean => promotedNames.includes(name);
  const variables = carried.variables.filter(({ name, fromRun }) => !fromRun || isPromoted(name));
  return {
    variables: await yieldToFiles(applied, variables, files),
    sensitiveNames: carried.sensitiveNames.filter(isPromoted),
    concealedNames: carried.concealedNames.filter(isPromoted),
  };
}
