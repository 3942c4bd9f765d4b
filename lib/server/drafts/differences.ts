import { posix } from "node:path";
import type { RunInputs } from "@/lib/jobs/inputs";
import { PROMOTED, type VariableView } from "@/lib/review/variables";
import { db } from "@/lib/server/database/client";
import type { Run, Upload } from "@/lib/server/database/generated/client";
import type { RunLink } from "@/lib/server/runs/lineage";
import { changedFiles, type FileChange } from "@/lib/server/uploads/manifest";
import { undoesEdits } from "@/lib/server/uploads/undone-edits";
import { sharedSince } from "@/lib/server/variable-sets/shared";

/** A secret has neither text, and cannot be compared: it is listed if it has another source now. */
export type ValueChange = Readonly<{ name: string; before?: string; after?: string; origin: string; secret: boolean }>;

/** How a draft differs from what is applied. */
export type Differences = Readonly<{
  applied: RunLink & Pick<Run, "uploadId" | "root" | "varFiles">;
  files: readonly (readonly [path: string, change: FileChange])[];
  values: readonly ValueChange[];
  /** The applied files were edited in the browser, and these lack that. */
  undoesEdits: boolean;
}>;

export async function differencesFrom(
  applied: Run,
  upload: Upload,
  { root }: RunInputs,
  variables: readonly VariableView[],
): Promise<Differences> {
  const appliedUpload = await db().upload.findUniqueOrThrow({ where: { id: applied.uploadId } });
  const files = await changedFiles(appliedUpload, upload);
  const renewed = await db().variable.findMany({
    where: { workspaceId: applied.workspaceId, updatedAt: { gt: applied.createdAt } },
    select: { name: true },
  });
  const reshared = await sharedSince(applied.workspaceId, applied.createdAt);
  const earlier = new Map(applied.variableOrigins.map((variable) => [variable.name, variable]));

  function hasNewSource(name: string, origin: string, was?: string): boolean {
    if (origin === "this run" || reshared.includes(name)) return true;
    if (origin !== (was === "this run" || was === PROMOTED ? `run ${applied.number}` : was)) return true;
    return origin === "the workspace" ? renewed.some((one) => one.name === name) : files.has(posix.join(root, origin));
  }

  const values = variables.flatMap(({ name, origin, masked, text }): ValueChange[] => {
    const before = earlier.get(name);
    if (!origin) return [];
    if (masked || before?.masked)
      return hasNewSource(name, origin, before?.origin) ? [{ name, origin, secret: true }] : [];
    return before?.text === text ? [] : [{ name, origin, secret: false, before: before?.text, after: text }];
  });
  const { id, number, uploadId, varFiles } = applied;
  return {
    applied: { id, number, uploadId, root: applied.root, varFiles },
    files: [...files],
    values,
    undoesEdits: await undoesEdits(upload, appliedUpload),
  };
}
