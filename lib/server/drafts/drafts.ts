import { z } from "zod";
import type { Inspection } from "@/lib/review/variables";
import type { Grant } from "@/lib/server/access/authorize";
import { transaction } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { findLastApplied } from "@/lib/server/history/versions";
import { ask } from "@/lib/server/queue/questions";
import { createRun, type Draft, type NewRun, resolveDraft } from "@/lib/server/runs/create";
import { variableNameSchema } from "@/lib/server/runs/inputs";
import { settings } from "@/lib/server/settings";
import { findStateOffer, type StateOffer } from "@/lib/server/state-edits/state-offer";
import { type QuotedDiagnostic, quoteDiagnostics } from "@/lib/server/uploads/sources";
import { entryKeySchema } from "./content";
import { type Differences, differencesFrom } from "./differences";
import { deleteDraft, keptValues } from "./saved";

type Planner = Grant<"workspace.plan">;

/** `kept` names the variables whose values are in the saved draft of that entry, and not on the page. */
export const savedPartSchema = z.object({
  entry: entryKeySchema.optional(),
  kept: z.array(variableNameSchema).max(5000).optional(),
  /** The version that the page last loaded or saved. */
  draftVersion: z.string().max(100).optional(),
});

export type SavedPart = z.output<typeof savedPartSchema>;

export type DraftInspection = Readonly<{
  uploadId: string;
  variables: Inspection["variables"];
  diagnostics: readonly (QuotedDiagnostic & Readonly<{ variable?: string }>)[];
  stateOffer?: StateOffer;
  /** Absent until something has been applied. */
  differences?: Differences;
}>;

async function withKeptValues<Given extends Draft>(
  grant: Planner,
  given: Given,
  { entry = "", kept = [] }: SavedPart,
): Promise<Given> {
  const values = (await keptValues(grant, entry, kept)).map(({ name, type, text }) => ({ name, type, text: text! }));
  return { ...given, variables: [...given.variables, ...values] };
}

/** Which variables a draft has and lacks, what stops its files from loading, and how it differs from what is applied. */
export async function inspectDraft(
  grant: Planner,
  { entry, kept, ...draft }: Draft & SavedPart,
): Promise<DraftInspection> {
  const { inputs, upload } = await resolveDraft(grant, await withKeptValues(grant, draft, { entry, kept }));
  const found = await ask("inspect", inputs, grant.workspace.id, 60_000 + 2000 * settings().limits.fetchSeconds);
  // The files may since have stopped calling it sensitive.
  const variables = found.variables.map((one) =>
    kept?.includes(one.name) ? { ...one, masked: true, text: undefined } : one,
  );
  const refused = new Set(found.diagnostics.map(({ variable }) => variable));
  const applied = await findLastApplied(grant.workspace);
  return {
    uploadId: upload.id,
    variables,
    diagnostics: await quoteDiagnostics(grant, upload.id, found.diagnostics),
    stateOffer: await findStateOffer(grant.workspace, inputs),
    differences:
      applied &&
      (await differencesFrom(
        applied,
        upload,
        inputs,
        variables.filter(({ name }) => !refused.has(name)),
      )),
  };
}

/** The saved draft ends in the transaction that makes its run, unless another page has changed it. */
export async function planDraft(
  grant: Planner,
  { entry, kept, draftVersion, ...wanted }: NewRun & SavedPart,
): Promise<Run> {
  return createRun(grant, await withKeptValues(grant, wanted, { entry, kept }), (insert) =>
    transaction(async (tx) => {
      if (entry !== undefined && draftVersion) await deleteDraft(tx, grant, entry, draftVersion);
      return insert(tx);
    }),
  );
}
