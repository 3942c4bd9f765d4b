import { randomUUID } from "node:crypto";
import type { Revert } from "@/lib/jobs/operation";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import type { WaitsFor } from "@/lib/server/gate/gate";
import { waitsOf } from "@/lib/server/gate/waiting";
import { findLastApplied } from "@/lib/server/history/versions";
import { planOptionsSchema } from "@/lib/server/runs/create";
import { kindIs, runKinds } from "@/lib/server/runs/kinds";
import { type RunListing, runListing, toRunListing } from "@/lib/server/runs/listing";
import { type QuotedDiagnostic, quoteDiagnostics } from "@/lib/server/uploads/sources";
import { describeUpload, findUpload, type UploadView } from "@/lib/server/uploads/uploads";
import { type DraftContent, type Entry, entryKey } from "./content";
import { contentOf, listDrafts, withoutSecrets } from "./saved";

const MOST_LATER_RUNS = 5;

type Planner = Grant<"workspace.plan">;

export type NamedRun = Omit<RunListing, "findings"> & Readonly<{ uploadId: string; waitsFor?: WaitsFor }>;

/** Another draft of the same person. `entry` is the query that opens it. */
export type OtherDraft = Readonly<{
  entry: string;
  savedAt: string;
  message: string;
  fromRun?: number;
  destroys: boolean;
}>;

export type DraftStart = Readonly<{
  entry: string;
  pageId: string;
  content: DraftContent;
  upload?: UploadView;
  /** Set if the content is a draft that was saved. */
  saved?: Readonly<{ version: string; at: string }>;
  /** The run whose values it inherits and, unless it has its own, whose files it has. */
  base?: NamedRun;
  applied?: NamedRun;
  /** Runs since the applied one, whose files can be taken instead. Newest first. */
  laterRuns: readonly NamedRun[];
  otherDrafts: readonly OtherDraft[];
  revert?: Revert;
  /** The errors of the run that it edits. */
  diagnostics: readonly QuotedDiagnostic[];
}>;

async function nameRuns(workspaceId: string, ids: readonly string[]): Promise<NamedRun[]> {
  const found = await db().run.findMany({ where: { id: { in: [...ids] } }, include: runListing });
  const runs = found.filter((run) => run.workspaceId === workspaceId);
  const waits = await waitsOf(runs);
  return runs.map((run) => {
    const { findings, ...listing } = toRunListing(run);
    return { ...listing, uploadId: run.uploadId, waitsFor: waits.get(run.id) };
  });
}

/** All of the run `from`, or else the applied files and values. An upload that the entry names takes the files' place. */
async function freshContent(grant: Planner, entry: Entry, from: Run | null, applied?: Run): Promise<DraftContent> {
  const base = from ?? applied;
  const given = entry.uploadId ? await findUpload(grant, entry.uploadId) : undefined;
  return {
    uploadId: given?.id ?? base?.uploadId,
    // An upload that is named is either new, or the applied one with something adopted.
    hasOwnFiles: !!given && !given.originalId,
    edits: [],
    basedOnId: base?.id,
    root: base?.root,
    varFiles: base?.varFiles ?? [],
    typed: [],
    options: from?.options ?? planOptionsSchema.parse({ mode: entry.destroy ? "destroy" : "normal" }),
    message: from && !runKinds[from.kind].editsState && from.kind !== "restore" ? from.message : "",
    planOnly: !!from?.planOnly,
    movesIn: true,
  };
}

/** What the New run form opens with: the person's draft for this entry, if they have one. */
export async function startDraft(grant: Planner, entry: Entry): Promise<DraftStart> {
  const own = { workspaceId: grant.workspace.id, ...kindIs("plannedHere"), prunedAt: null, upload: { purged: false } };
  const from = entry.fromRunId ? await db().run.findUnique({ where: { id: entry.fromRunId, ...own } }) : null;
  const applied = await findLastApplied(grant.workspace);
  const key = entryKey({ ...entry, fromRunId: from?.id });
  const drafts = await listDrafts(grant);
  const saved = drafts.find((draft) => draft.entry === key);
  const content = saved ? withoutSecrets(contentOf(saved)) : await freshContent(grant, entry, from, applied);
  const others = drafts.filter((draft) => draft !== saved).map((draft) => ({ ...draft, ...contentOf(draft) }));

  const later = await db().run.findMany({
    where: { ...own, number: { gt: applied?.number }, uploadId: { not: applied?.uploadId }, planOnly: false },
    select: { id: true },
    orderBy: { number: "desc" },
    take: MOST_LATER_RUNS,
  });
  const ids = [
    applied?.id,
    content.basedOnId,
    ...later.map(({ id }) => id),
    ...others.map(({ basedOnId }) => basedOnId),
  ];
  const runs = await nameRuns(
    own.workspaceId,
    ids.filter((id) => id !== undefined),
  );
  const named = (wanted?: string): NamedRun | undefined => runs.find(({ id }) => id === wanted);
  const errors = from && from.uploadId === content.uploadId ? from.diagnostics : [];
  return {
    entry: key,
    pageId: randomUUID(),
    content,
    upload: content.uploadId ? await describeUpload(await findUpload(grant, content.uploadId)) : undefined,
    saved: saved && { version: saved.version, at: saved.updatedAt.toISOString() },
    base: named(content.basedOnId),
    applied: named(applied?.id),
    laterRuns: later.flatMap(({ id }) => (id === content.basedOnId ? [] : named(id)!)),
    otherDrafts: others.map(({ entry, updatedAt, message, basedOnId, options }) => ({
      entry,
      savedAt: updatedAt.toISOString(),
      message,
      fromRun: named(basedOnId)?.number,
      destroys: options.mode === "destroy",
    })),
    revert: from?.operation?.kind === "revert" ? from.operation : undefined,
    diagnostics: await quoteDiagnostics(
      grant,
      from?.uploadId,
      errors.filter(({ severity }) => severity === "error"),
      from?.modules,
    ),
  };
}
