import type { RunOptions } from "@/lib/jobs/inputs";
import type { Revert } from "@/lib/jobs/operation";
import type { Inspection } from "@/lib/review/variables";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { findLastApplied } from "@/lib/server/history/versions";
import { ask } from "@/lib/server/queue/questions";
import { type Draft, planOptionsSchema, resolveDraft } from "@/lib/server/runs/create";
import { kindIs, runKinds } from "@/lib/server/runs/kinds";
import { findStateOffer, type StateOffer } from "@/lib/server/state-edits/state-offer";
import { type QuotedDiagnostic, quoteDiagnostics } from "@/lib/server/uploads/sources";
import { describeUpload, findUpload, type UploadView } from "@/lib/server/uploads/uploads";

export type DraftStart = Readonly<{
  upload?: UploadView;
  root?: string;
  varFiles: readonly string[];
  basedOnId?: string;
  message: string;
  options: RunOptions;
  revert?: Revert;
  /** It edits a plan-only run, and so can only make another. */
  planOnly: boolean;
  /** The errors of the run that it starts from. */
  diagnostics: readonly QuotedDiagnostic[];
}>;

export type DraftInspection = Readonly<{
  variables: Inspection["variables"];
  diagnostics: readonly QuotedDiagnostic[];
  stateOffer?: StateOffer;
}>;

/**
 * What the New run form starts from: all of the run `fromRunId`, or else the last upload with the variables of the last
 * applied run. A destroy, and the first run after an undo, start from the last applied files too.
 */
export async function startDraft(
  grant: Grant<"workspace.plan">,
  { fromRunId, uploadId, destroy }: Readonly<{ fromRunId?: string; uploadId?: string; destroy: boolean }>,
): Promise<DraftStart> {
  const workspaceId = grant.workspace.id;
  const orderBy = { number: "desc" } as const;
  const own = { workspaceId, ...kindIs("plannedHere") };
  const from = fromRunId ? await db().run.findUnique({ where: { id: fromRunId, ...own } }) : null;
  const base = from ?? (await findLastApplied(grant.workspace));
  const latest = await db().run.findFirst({ where: { ...own, planOnly: false }, orderBy });
  const last = from ?? (destroy || latest?.undo || latest?.options.keepsToState ? base : null) ?? latest;
  const startingUploadId = uploadId ?? last?.uploadId;
  const upload = startingUploadId ? await findUpload(grant, startingUploadId) : undefined;
  // An upload that is named is either new, or the last applied one with something adopted.
  const settings = uploadId && upload?.originalId ? base : last;
  // A plan that went without the applied variable files, and was not applied, is no choice to drop them.
  const hasChosen = settings?.status === "unchanged" || settings?.varFiles.length;
  return {
    upload: upload && (await describeUpload(upload)),
    root: settings?.root,
    varFiles: (hasChosen ? settings : base)?.varFiles ?? [],
    basedOnId: base?.id,
    message: from && !runKinds[from.kind].editsState && from.kind !== "restore" ? from.message : "",
    revert: from?.operation?.kind === "revert" ? from.operation : undefined,
    planOnly: !!from?.planOnly,
    options: from?.options ?? planOptionsSchema.parse({ mode: destroy ? "destroy" : "normal" }),
    diagnostics: from
      ? await quoteDiagnostics(
          grant,
          from.uploadId,
          from.diagnostics.filter(({ severity }) => severity === "error"),
        )
      : [],
  };
}

/** Which variables a draft has and lacks, and what stops its files from loading. */
export async function inspectDraft(grant: Grant<"workspace.plan">, draft: Draft): Promise<DraftInspection> {
  const { inputs } = await resolveDraft(grant, draft);
  const { variables, diagnostics } = await ask("inspect", inputs, grant.workspace.id);
  return {
    variables,
    diagnostics: await quoteDiagnostics(grant, inputs.uploadId, diagnostics),
    stateOffer: await findStateOffer(grant.workspace, inputs),
  };
}
