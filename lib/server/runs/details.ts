import type { Review } from "@/lib/review/review";
import type { VariableView } from "@/lib/review/variables";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { type QuotedDiagnostic, quoteDiagnostics } from "@/lib/server/uploads/sources";
import { type Tally, tally, whyCannotApprove } from "./approval-rule";
import { lastAppliedBefore } from "./files";
import { readGate, whyCannotApply, whyHeld, whyUnapproved } from "./gate";
import type { RunLink } from "./lineage";
import { runListing, type RunListing, toRunListing } from "./listing";
import { openPlan } from "./plans";

export type RunDetails = RunListing &
  Readonly<{
    host: string | null;
    variables: readonly VariableView[];
    diagnostics: readonly QuotedDiagnostic[];
    tally: Tally;
    whyCannotApprove?: string;
    /** For a plan made elsewhere, why it is not yet approved. */
    whyCannotApply?: string;
    /** The state version that it wrote. */
    serial: number | null;
    editedInBrowser: boolean;
    /** The applied run whose browser edits this run's files do not have. */
    undoesEditsOf?: RunLink;
    plannedAgainAs?: RunLink;
  }>;

export async function describeRun(grant: Grant<"run.read">): Promise<RunDetails> {
  const { id } = grant.run;
  const gate = await readGate(db(), id);
  const run = await db().run.findUniqueOrThrow({
    where: { id },
    include: { ...runListing, workspace: { include: { host: true } }, upload: true, version: true },
  });
  const previous = await lastAppliedBefore(run);
  const successor = await db().run.findFirst({
    where: { basedOnId: id },
    select: { id: true, number: true },
    orderBy: { number: "desc" },
  });
  const undoesEdits =
    previous?.upload.originalId && !run.upload.originalId && previous.upload.manifestHash !== run.upload.manifestHash;
  return {
    ...toRunListing(run),
    host: run.workspace.host?.name ?? null,
    variables: run.variableOrigins,
    diagnostics: await quoteDiagnostics(grant, run.uploadId, run.diagnostics),
    tally: tally(gate.ballot),
    whyCannotApprove: whyCannotApprove(gate.ballot, grant.actor.id) ?? (run.importedFrom ? whyHeld(gate) : undefined),
    whyCannotApply: run.importedFrom ? whyUnapproved(gate) : whyCannotApply(gate),
    serial: run.version?.serial ?? null,
    editedInBrowser: run.upload.originalId !== null,
    undoesEditsOf: undoesEdits ? { id: previous.id, number: previous.number } : undefined,
    plannedAgainAs: run.status === "applied" || run.status === "approved" ? undefined : (successor ?? undefined),
  };
}

export const readReview = async ({ run }: Grant<"run.read">): Promise<Review | undefined> =>
  run.planHash ? (await openPlan(run)).review : undefined;
