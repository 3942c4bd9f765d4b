import { z } from "zod";
import type { FileSet } from "@/lib/config/load/file-kinds";
import { addressEditSchema } from "@/lib/jobs/operation";
import type { Grant } from "@/lib/server/access/authorize";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { configurationOfDrift, describesState, optionsToReapply } from "@/lib/server/history/reapply";
import { variablesAsIn } from "@/lib/server/history/revert";
import { findLastApplied, findVersion, lastApplied } from "@/lib/server/history/versions";
import { createRun, newRunSchema, planOptionsSchema, runLike } from "@/lib/server/runs/create";
import { readUpload } from "@/lib/server/uploads/manifest";
import { createUpload } from "@/lib/server/uploads/uploads";
import { movedStatePath, PLACEHOLDER, refusePlaceholder } from "./placeholder";

// Runs that start from what was last applied, and not from a form.

type Planner = Grant<"workspace.plan">;

export const addressChangeSchema = z.discriminatedUnion("kind", [
  ...addressEditSchema.options,
  addressEditSchema.options[1].extend({ kind: z.literal("replace") }),
]);

export async function changeAddress(grant: Planner, change: z.output<typeof addressChangeSchema>): Promise<Run> {
  const { kind, address } = change;
  const message =
    { replace: "Replace", move: "Move", forget: "Forget" }[kind] +
    ` ${address}` +
    (kind === "move" ? ` to ${change.to}` : "");
  const base = await lastApplied(grant.workspace);
  const wanted =
    kind === "replace" ? { options: optionsToReapply(describesState(base), [address]) } : { operation: change };
  if (kind === "replace") await refusePlaceholder(base);
  return createRun(grant, runLike(base, { message, commit: base.commit ?? undefined, ...wanted }));
}

async function putHostBack(grant: Planner, today: Run): Promise<Run> {
  await refusePlaceholder(today);
  const { id: workspaceId, serial } = grant.workspace;
  // An undo may have left objects that the last applied files do not have.
  const isDescribed =
    describesState(today) &&
    (today.status === "unchanged" || (await findVersion(workspaceId, serial))?.runId === today.id);
  const then = isDescribed ? today : await configurationOfDrift(grant.workspace);
  return createRun(
    grant,
    runLike(then, {
      basedOnId: today.id,
      variables: then.id === today.id ? [] : await variablesAsIn(then, today),
      message: "Put the host back",
      commit: then.commit ?? undefined,
      options: optionsToReapply(isDescribed),
      // As a revert to the present version, it gets that version's images.
      operation: { kind: "revert", serial, isUnedited: true },
    }),
  );
}

export async function resolveDrift(grant: Planner, way: "repair" | "accept"): Promise<Run> {
  const base = await lastApplied(grant.workspace);
  if (way === "repair") return putHostBack(grant, base);
  const options = planOptionsSchema.parse({ mode: "refresh-only" });
  return createRun(grant, runLike(base, { message: "Accept drift into state", options }));
}

/** For a state file that comes by itself. It joins the files that the workspace has. */
export async function moveStateIn(grant: Planner, sent: FileSet): Promise<Run> {
  const [file, ...others] = sent.values();
  if (!file || others.length > 0) refuse("invalid", "Choose one state file.");
  const { workspace } = grant;
  // Only files that describe what the workspace manages will do: a plan of any others would destroy what moves in.
  const isEmpty = !(await findVersion(workspace.id, workspace.serial))?.resourceCount;
  const base = isEmpty ? undefined : await findLastApplied(workspace);
  const files: FileSet = base ? await readUpload(base.uploadId) : new Map([["main.tf", PLACEHOLDER]]);
  const path = movedStatePath(base?.root ?? ".");
  const { id: uploadId } = await createUpload(grant, new Map(files).set(path, file), { keepPaths: true });
  const wanted = { uploadId, message: "Move a state in", operation: { kind: "move-in", path } } as const;
  return createRun(grant, base ? runLike(base, wanted) : newRunSchema.parse(wanted));
}
