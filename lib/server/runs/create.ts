import { z } from "zod";
import { isVariableFile } from "@/lib/config/load/file-kinds";
import type { RunInputs } from "@/lib/jobs/inputs";
import type { RunModules } from "@/lib/jobs/modules";
import { isStateEdit, moveInSchema, type Operation, revertSchema } from "@/lib/jobs/operation";
import { snapshotScopes } from "@/lib/jobs/snapshots";
import { type Grant, plandock } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Run, RunKind, Upload, Workspace } from "@/lib/server/database/generated/client";
import { yieldToFiles } from "@/lib/server/drafts/file-values";
import { refuse } from "@/lib/server/errors";
import { wasAppliedWhole } from "@/lib/server/gate/authors";
import { configurationOf } from "@/lib/server/history/versions";
import { keptModules } from "@/lib/server/modules/run-modules";
import { continuedPromotion, withPromotedValues } from "@/lib/server/projects/carrying";
import { enqueueRun } from "@/lib/server/queue/jobs";
import { refuseIfPruned } from "@/lib/server/retention/pruned";
import { restoresOf, whyNotRestorable } from "@/lib/server/snapshots/restores";
import { checkEdit } from "@/lib/server/state-edits/check-edit";
import { sealJson } from "@/lib/server/storage/vault";
import { chooseRoot } from "@/lib/server/uploads/roots";
import { findUpload, refuseIfPurged } from "@/lib/server/uploads/uploads";
import { recordEvents } from "./events";
import { carryVariables, type GivenVariable, runVariableSchema } from "./inputs";
import { kindIs } from "./kinds";
import { whyOnlyPlanned } from "./plan-only";
import { advance, nextStatus } from "./status";

const addresses = z.array(z.string().trim().min(1).max(2000)).max(1000).readonly().default([]);

export const planOptionsSchema = z.object({
  mode: z.enum(["normal", "destroy", "refresh-only"]).default("normal"),
  refresh: z.boolean().default(true),
  targets: addresses,
  excludes: addresses,
  replaces: addresses,
  snapshots: z.enum(snapshotScopes).optional(),
});

export const draftSchema = z.object({
  uploadId: z.string(),
  /** The root module's folder. It is needed only when the upload has several. */
  root: z.string().optional(),
  // Files are kept off pages by their names.
  varFiles: z
    .array(z.string().refine(isVariableFile, "A variable file's name must end in .tfvars or .tfvars.json."))
    .max(100)
    .default([]),
  variables: z.array(runVariableSchema).max(5000).default([]),
  /** The run whose variables this one starts from. If that run still waits, this one replaces it. */
  basedOnId: z.string().optional(),
});

export const newRunSchema = draftSchema.extend({
  options: planOptionsSchema.prefault({}),
  message: z.string().trim().max(2000).default(""),
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/, "A commit is 7 to 64 hexadecimal digits.")
    .optional(),
  operation: z.discriminatedUnion("kind", [revertSchema, moveInSchema]).optional(),
  planOnly: z.boolean().optional(),
});

export type Draft = z.output<typeof draftSchema>;
export type NewRun = Omit<z.output<typeof newRunSchema>, "operation" | "variables"> &
  Readonly<{
    operation?: Operation;
    modules?: RunModules;
    variables: GivenVariable[];
    /** Besides the upload's. */ authorIds?: readonly string[];
  }>;
type Planner = Grant<"workspace.plan" | "run.plan-again">;

export async function resolveDraft(
  grant: Planner,
  draft: Draft,
  revertedTo?: Run,
): Promise<{ inputs: RunInputs; upload: Upload; base: Run | null }> {
  const workspaceId = grant.workspace.id;
  const upload = await findUpload(grant, draft.uploadId);
  refuseIfPurged(upload);
  const base = draft.basedOnId
    ? ((await db().run.findUnique({ where: { id: draft.basedOnId, workspaceId } })) ??
      refuse("not-found", "There is no such run."))
    : null;
  // An external plan's files lack their secrets, and their objects are in some other state.
  const builtOn = [{ uploadId: upload.originalId ?? upload.id }, ...(base ? [{ id: base.id }] : [])];
  if (await db().run.count({ where: { workspaceId, OR: builtOn, NOT: kindIs("plannedHere") } }))
    refuse("conflict", "That plan was made elsewhere. Plan again there, and import the new one.");
  const files = { uploadId: upload.id, root: await chooseRoot(upload, draft.root), varFiles: draft.varFiles };
  const carried = base
    ? await carryVariables(base, draft.variables, !!continuedPromotion(base, upload))
    : await withPromotedValues(grant.workspace, draft.variables, files);
  const variables = base ? await yieldToFiles(base, carried.variables, files, revertedTo) : carried.variables;
  return { inputs: { workspaceId, ...files, ...carried, variables, modules: keptModules(base) }, upload, base };
}

export async function supersede(tx: Transaction, baseId: string, note: string): Promise<void> {
  const base = await tx.run.findUniqueOrThrow({ where: { id: baseId } });
  if (nextStatus(base, "supersede")) await advance(tx, base, "supersede", { note });
}

export function refuseIfArchived({ archived }: Workspace): void {
  if (archived) refuse("conflict", "This workspace is archived. An admin can bring it back in its settings.");
}

type Given =
  "number" | "workspaceId" | "uploadId" | "createdById" | "findings" | "variableOrigins" | "diagnostics" | "approvedBy";

/** Numbers a run and queues it. */
export async function insertRun(
  tx: Transaction,
  { actor }: Planner,
  upload: Upload,
  data: Omit<Prisma.RunUncheckedCreateInput, Given> & { kind: RunKind },
): Promise<Run> {
  const { id: uploadId, workspaceId } = upload;
  // Retention may have taken the files since they were looked at.
  refuseIfPruned(await tx.upload.findUniqueOrThrow({ where: { id: uploadId } }));
  const { runCount } = await tx.workspace.update({ where: { id: workspaceId }, data: { runCount: { increment: 1 } } });
  const blank = { findings: [], variableOrigins: [], diagnostics: [], approvedBy: [] };
  const createdById = actor.id === plandock.id ? null : actor.id;
  const run = await tx.run.create({
    data: { ...data, ...blank, workspaceId, uploadId, number: runCount, createdById },
  });
  await recordEvents(tx, run.id, [{ kind: "status", status: "queued", by: actor.email }]);
  await enqueueRun(tx, run);
  return run;
}

/** For a worker, which writes only under its lease. */
export type Transact = (insert: (tx: Transaction) => Promise<Run>) => Promise<Run>;

function kindOf(operation: Operation | undefined, { mode }: NewRun["options"]): RunKind {
  if (!operation) return mode === "destroy" ? "destroy" : "plan";
  return isStateEdit(operation) ? "stateEdit" : operation.kind;
}

export async function createRun(
  grant: Planner,
  { options, message, commit, operation, planOnly: isAsked, modules, authorIds = [], ...draft }: NewRun,
  transact: Transact = transaction,
): Promise<Run> {
  refuseIfArchived(grant.workspace);
  const revert = operation?.kind === "revert" ? operation : undefined;
  const edit = operation && isStateEdit(operation) ? operation : undefined;
  const restores = restoresOf(operation);
  const obstacle = await whyNotRestorable(grant.workspace.id, restores);
  if (obstacle) refuse("conflict", obstacle);
  if (restores.length > 0 && options.snapshots === "none")
    refuse(
      "invalid",
      "A run that restores a snapshot always keeps what it overwrites, so it cannot go without snapshots.",
    );
  const revertedTo = revert && (await configurationOf(grant.workspace.id, revert.serial));
  const { inputs, upload, base } = await resolveDraft(grant, draft, revertedTo);
  const { variables, ...plainInputs } = inputs;
  const continued = !operation && options.mode === "normal" ? continuedPromotion(base, upload) : undefined;
  if (edit) await checkEdit(grant.workspace, upload.id, edit, options);

  return transact(async (tx) => {
    const note = isAsked ? undefined : await whyOnlyPlanned(tx, { ...plainInputs, upload, base, editsState: !!edit });
    const planOnly = isAsked || !!note;
    const run = await insertRun(tx, grant, upload, {
      ...plainInputs,
      kind: kindOf(operation ?? continued, options),
      // A revert hands today's secrets to files that may not call them sensitive.
      ...(base && revert && { sensitiveNames: base.sensitiveNames, concealedNames: base.concealedNames ?? [] }),
      sealedVariables: sealJson(variables),
      modules:
        modules ??
        (revertedTo ? keptModules(revertedTo) : options.mode === "normal" && !continued ? undefined : inputs.modules),
      options,
      operation: operation ?? continued,
      message,
      commit: commit ?? upload.git?.commit,
      planOnly,
      basedOnId: base?.id,
      // The authors of the workspace's variables are added once the plan has read the variables.
      authorIds: [
        ...new Set([
          grant.actor.id,
          ...authorIds,
          ...upload.authorIds,
          ...(base && !wasAppliedWhole(base) ? base.authorIds : []),
        ]),
      ],
    });
    if (note) await recordEvents(tx, run.id, [{ kind: "note", by: plandock.email, note }]);
    if (base && !planOnly) await supersede(tx, base.id, `It was planned again as run ${run.number}.`);
    await audit(tx, { ...grant, run }, "run.create", message);
    return run;
  });
}

/** A run of the same files, modules and variables as an earlier one, with these changes. */
export function runLike(run: Run, changes: Partial<NewRun>): NewRun {
  const { id, uploadId, root, varFiles } = run;
  return { ...newRunSchema.parse({ uploadId, root, varFiles, basedOnId: id }), modules: keptModules(run), ...changes };
}

/** The same files, variables and options, against today's state. Modules are fetched afresh, unless they were kept or promoted. */
export async function planAgain(grant: Grant<"run.plan-again">, transact?: Transact): Promise<Run> {
  refuseIfPruned(grant.run);
  const { message, commit, options, operation, planOnly } = grant.run;
  const keepsModules = grant.run.modules?.keptFromRun || operation?.kind === "promotion";
  const modules = (keepsModules && grant.run.modules) || undefined;
  return createRun(
    grant,
    runLike(grant.run, {
      options,
      message,
      planOnly,
      modules,
      commit: commit ?? undefined,
      operation: operation ?? undefined,
    }),
    transact,
  );
}
