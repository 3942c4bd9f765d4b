// Plans a workspace with what is applied in the one before it in its project.
import { posix } from "node:path";
import { holdsOnlyValues, isConfiguration, isVariableFile } from "@/lib/config/load/file-kinds";
import type { RunModules } from "@/lib/jobs/modules";
import type { Promotion } from "@/lib/jobs/operation";
import { listed } from "@/lib/review/findings/detector";
import type { VariableView } from "@/lib/review/variables";
import type { Actor, Grant } from "@/lib/server/access/authorize";
import { allows, lowerRole, roleIn } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Run, Upload, Workspace } from "@/lib/server/database/generated/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { describesState } from "@/lib/server/history/reapply";
import { findLastApplied } from "@/lib/server/history/versions";
import { createRun, type NewRun, newRunSchema, refuseIfArchived, supersede } from "@/lib/server/runs/create";
import { recordEvents } from "@/lib/server/runs/events";
import { kindIs } from "@/lib/server/runs/kinds";
import type { RunLink } from "@/lib/server/runs/lineage";
import { withLinksFollowed } from "@/lib/server/uploads/links";
import { entriesOf, type ManifestEntry, readModulesManifest, storeManifest } from "@/lib/server/uploads/manifest";
import { contentsOf, differingFiles } from "./files";
import { imagesOf } from "./images";
import { previousOf, type Stage } from "./membership";

type Planner = Grant<"workspace.plan">;
type Applied = Run & Readonly<{ upload: Upload }>;

/** All that a promotion would be made of. It has either the `entries` of a new upload, or the id of the branch's. */
type Draft = Readonly<{
  source: Stage;
  from: Applied;
  base?: Run;
  files: Pick<Run, "root" | "varFiles"> & ({ uploadId: string } | { entries: readonly ManifestEntry[] });
  images: Promotion["images"];
  unrecorded: Promotion["unrecorded"];
  values: readonly VariableView[];
  secretNames: readonly string[];
}>;

const SHOWN_PATHS = 3;

/** A promotion hands the files to another workspace, so it takes the role that may download them. */
async function sourceFor(actor: Actor, target: Workspace): Promise<Stage> {
  const source =
    (await previousOf(db(), target)) ?? refuse("conflict", `No workspace comes before ${target.name} in a project.`);
  const role = roleIn(source, actor);
  if (!role || !allows(lowerRole(role, actor.token?.role ?? role), "run.download"))
    refuse("forbidden", `To promote, you need the planner role in ${role ? source.name : "the workspace before"} too.`);
  return source;
}

const isApplying = ({ name }: Workspace): string => `${name} is being applied. Promote once that has ended.`;

/** The run whose files describe all that runs in the workspace. After a whole undo, that is the one before. */
async function appliedIn(source: Workspace): Promise<Applied> {
  const { id: workspaceId, name, serial } = source;
  if (source.applyingRunId) refuse("conflict", isApplying(source));
  const run = (await findLastApplied(source)) ?? refuse("conflict", `Nothing has been applied in ${name} yet.`);
  if (run.options.mode === "destroy") refuse("conflict", `${name} has been destroyed, so there is nothing to promote.`);
  const writer = await db()
    .stateVersion.findUnique({ where: { workspaceId_serial: { workspaceId, serial } } })
    .run();
  const isHalfUndone = writer?.undo?.isWhole === false && writer.number > run.number;
  if (isHalfUndone || !describesState(run))
    refuse("conflict", `No run's files describe all that is in ${name} now. Plan and apply the whole of it first.`);
  const upload = await db().upload.findUniqueOrThrow({ where: { id: run.uploadId } });
  if (upload.purged) refuse("conflict", `An admin has purged the files that are applied in ${name}.`);
  return { ...run, upload };
}

/** Where only the branch can be applied, it is the branch's files that are planned, if they are the same. */
async function branchFiles(source: Workspace, from: Applied, target: Workspace): Promise<Draft["files"] | undefined> {
  const connection = await db().gitConnection.findUnique({ where: { workspaceId: target.id } });
  if (!connection || connection.allowsUploads) return undefined;
  const { branch, uploadId, varFiles } = connection;
  const rule = `${target.name} applies only what the branch ${branch} has now`;
  if (!uploadId) refuse("conflict", `${rule}, and that has not been fetched.`);
  const [upload, root] = [
    await db().upload.findUniqueOrThrow({ where: { id: uploadId } }),
    posix.join(connection.folder, "."),
  ];
  const paths = differingFiles(await contentsOf(db(), from), await contentsOf(db(), { upload, root, modules: null }));
  if (paths.length === 0) return { uploadId, root, varFiles };
  const some = [...paths.slice(0, SHOWN_PATHS), ...(paths.length > SHOWN_PATHS ? ["more"] : [])];
  return refuse(
    "conflict",
    `${rule}, which differs from what ${source.name} runs in ${listed(some)}. Merge that into ${branch}, or apply the branch's files in ${source.name} first.`,
  );
}

/** The source's files, with the target's own variable files in place of the source's. */
async function copiedFiles(source: Workspace, from: Applied, target: Workspace, base?: Run): Promise<Draft["files"]> {
  const shared = [...(await entriesOf(from.uploadId)).values()].filter(({ path }) => !holdsOnlyValues(path));
  const own =
    base ??
    (await db().run.findFirst({
      where: { workspaceId: target.id, planOnly: false, upload: { purged: false }, ...kindIs("plannedHere") },
      orderBy: { number: "desc" },
    }));
  if (!own) return { entries: shared, root: from.root, varFiles: [] };
  if (!shared.some(({ path }) => isConfiguration(path) && posix.dirname(path) === own.root))
    refuse(
      "conflict",
      `${target.name} is planned from the folder ${own.root}, and the files of ${source.name} have no configuration there. Give both the same layout.`,
    );
  const earlier = await entriesOf(own.uploadId);
  const variableFiles = [...withLinksFollowed(earlier)]
    .filter(([path]) => isVariableFile(path) && earlier.has(path))
    .map(([path, entry]) => ({ ...entry, path }));
  return { entries: [...shared, ...variableFiles], root: own.root, varFiles: own.varFiles };
}

async function draftFor(actor: Actor, target: Workspace): Promise<Draft> {
  refuseIfArchived(target);
  const source = await sourceFor(actor, target);
  const [from, base] = [await appliedIn(source), await findLastApplied(target)];
  const promoted = from.variableOrigins.filter(({ name }) => source.project!.promotedNames.includes(name));
  return {
    source,
    from,
    base,
    files: (await branchFiles(source, from, target)) ?? (await copiedFiles(source, from, target, base)),
    ...(await imagesOf(source, from)),
    values: promoted.filter(({ masked }) => !masked),
    secretNames: promoted.filter(({ masked }) => masked).map(({ name }) => name),
  };
}

/** What Promote would do, or why it cannot. `serial` is the source's. */
export type PromotionOffer =
  | Readonly<{ whyNot: string }>
  | Readonly<
      Pick<Draft, "values" | "secretNames"> & {
        serial: number;
        run: RunLink;
        images: readonly string[];
        branch: boolean;
      }
    >;

export async function offerPromotion(actor: Actor, target: Workspace): Promise<PromotionOffer> {
  try {
    const { source, from, files, images, unrecorded, values, secretNames } = await draftFor(actor, target);
    const [run, names] = [
      { id: from.id, number: from.number },
      [...new Set([...images, ...unrecorded].map(({ name }) => name).filter((name) => !name.includes("@")))],
    ];
    return { serial: source.serial, run, images: names, branch: "uploadId" in files, values, secretNames };
  } catch (error) {
    if (error instanceof Refusal) return { whyNot: error.message };
    throw error;
  }
}

/** Whoever had a hand in what the source has applied since the target last caught up with it. */
async function authorsOf({ source, from, base }: Draft, target: Workspace): Promise<string[]> {
  const promotion = await db().run.findFirst({
    where: { workspaceId: target.id, kind: "promotion", status: "applied" },
    orderBy: { number: "desc" },
  });
  const last = promotion?.operation;
  const since =
    last?.kind === "promotion" && last.workspaceId === source.id
      ? { serial: { gt: last.serial } }
      : base && { createdAt: { gt: base.createdAt } };
  const versions = since
    ? await db().stateVersion.findMany({
        where: { workspaceId: source.id, ...since },
        select: { run: { select: { authorIds: true, undo: true } } },
      })
    : [];
  return [...new Set([...from.authorIds, ...versions.flatMap(({ run }) => (run.undo?.isWhole ? [] : run.authorIds))])];
}

/** Fetched modules lie under the root, so they move with it. */
async function modulesUnder(
  tx: Transaction,
  target: Workspace,
  from: Run,
  root: string,
): Promise<RunModules | undefined> {
  if (!from.modules) return undefined;
  const entries = (await readModulesManifest(from.modules, tx)).map((entry) => ({
    ...entry,
    path: posix.join(root, posix.relative(from.root, entry.path)),
  }));
  return { fetched: from.modules.fetched, filesHash: await storeManifest(tx, target.id, entries) };
}

const asGiven = ({ name, type, text }: VariableView): NewRun["variables"][number] =>
  text === undefined
    ? { name, type: "expression", text: "null", isPromoted: true }
    : { name, type, text, isPromoted: true };

/** With `serial`, it refuses if the source is no longer at the version that the person saw. */
export async function promote(grant: Planner, serial?: number): Promise<Run> {
  const { workspace: target, actor } = grant;
  const draft = await draftFor(actor, target);
  const { source, from, base, files, images, unrecorded, secretNames } = draft;
  const hasMoved = `${source.name} has changed since you looked. Reload the page to see what would be promoted.`;
  if (serial !== undefined && serial !== source.serial) refuse("outdated", hasMoved);

  const authorIds = await authorsOf(draft, target);
  const { uploadId, modules } = await transaction(async (tx) => {
    const modules = await modulesUnder(tx, target, from, files.root);
    if ("uploadId" in files) return { uploadId: files.uploadId, modules };
    const manifestHash = await storeManifest(tx, target.id, files.entries);
    const data = { workspaceId: target.id, manifestHash, authorIds: [...new Set([actor.id, ...authorIds])] };
    return { uploadId: (await tx.upload.create({ data: { ...data, source: "generated" } })).id, modules };
  });
  // The message is for all who may see the target, so it does not name the source.
  const message = (from.kind === "plan" || from.kind === "promotion") && from.message ? from.message : "Promotion";
  const wanted: NewRun = {
    ...newRunSchema.parse({ uploadId, root: files.root, varFiles: files.varFiles, basedOnId: base?.id, message }),
    commit: "uploadId" in files ? undefined : (from.commit ?? undefined),
    variables: draft.values.map(asGiven),
    operation: { kind: "promotion", workspaceId: source.id, serial: source.serial, runId: from.id, images, unrecorded },
    modules,
    authorIds,
  };
  return createRun(grant, wanted, (insert) =>
    transaction(async (tx) => {
      const now = await tx.workspace.findUniqueOrThrow({ where: { id: source.id } });
      if (now.applyingRunId) refuse("conflict", isApplying(now));
      if (now.serial !== source.serial) refuse("outdated", hasMoved);
      const open = await tx.run.findMany({
        where: {
          workspaceId: target.id,
          kind: "promotion",
          planOnly: false,
          status: { in: ["queued", "planning", "planned"] },
        },
      });
      const run = await insert(tx);
      if (run.planOnly) refuse("conflict", `The branch of ${target.name} has just changed. Try again.`);
      for (const { id } of open) await supersede(tx, id, `Run ${run.number} is a newer promotion.`);
      const note = `A secret is never promoted, so this workspace keeps its own ${listed(secretNames)}.`;
      if (secretNames.length > 0) await recordEvents(tx, run.id, [{ kind: "note", by: actor.email, note }]);
      await audit(tx, { ...grant, run }, "run.promote", `version ${source.serial} of ${source.name}`);
      return run;
    }),
  );
}

/** For a reader who may not see the source, it has neither the workspace nor the run. */
export type PromotedFrom = Readonly<{ workspace?: string; run?: RunLink }>;

export async function promotedFrom({
  run: { operation },
  actor,
}: Grant<"run.read">): Promise<PromotedFrom | undefined> {
  if (operation?.kind !== "promotion") return undefined;
  const source = await db().run.findUnique({
    where: { id: operation.runId },
    select: { id: true, number: true, workspace: { include: { members: true } } },
  });
  // Its workspace may have been deleted.
  if (!source || !roleIn(source.workspace, actor)) return {};
  return { workspace: source.workspace.name, run: { id: source.id, number: source.number } };
}
