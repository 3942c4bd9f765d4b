import type { FileSet, UploadedFile } from "@/lib/config/load/file-kinds";
import { tellsOfSecrets } from "@/lib/secrets/source/variables";
import { type Grant, plandock } from "@/lib/server/access/authorize";
import type { WorkspacePermission } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Upload, UploadSource } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { wasAppliedWhole } from "@/lib/server/gate/authors";
import type { GitOrigin } from "@/lib/server/git/origin";
import { lastModulesOf } from "@/lib/server/modules/run-modules";
import { letOthersIn, pacer } from "@/lib/server/pacing";
import { refuseIfPruned } from "@/lib/server/retention/pruned";
import { Collector } from "./collector";
import { withEndingsOf } from "./line-endings";
import { destinationOf, withLinksFollowed } from "./links";
import {
  entriesOf,
  LONG_LIST,
  type ManifestEntry,
  readManifest,
  readModules,
  stageFiles,
  stageManifest,
  storeManifest,
  withContents,
} from "./manifest";
import { recognise } from "./plan-file";
import { restoreSecrets } from "./restoring";
import { needsConverting, refuseUnconverted, rootFolders, rootsOf, withoutTopFolder } from "./roots";
import { isPlanJson, MAX_PLAN_BYTES, PLAN_START_BYTES, startsLikePlan } from "./rules";
import { bytesOf } from "./spool";

type Planner = Grant<"workspace.plan" | "run.plan-again">;

export type UploadView = Readonly<{ id: string; paths: readonly string[]; roots: readonly string[] }>;

export async function findUpload({ workspace }: Grant<WorkspacePermission>, id: string): Promise<Upload> {
  return (
    (await db().upload.findUnique({ where: { id, workspaceId: workspace.id } })) ??
    refuse("not-found", "There is no such upload.")
  );
}

export const describeUpload = async (upload: Upload): Promise<UploadView> => ({
  id: upload.id,
  paths: (await readManifest(upload)).map(({ path }) => path),
  roots: await rootsOf(upload),
});

type Origin = Partial<
  Pick<Upload, "source" | "originalId" | "parentId" | "editedRunId" | "authorIds"> & { git: GitOrigin }
>;

/** Unless `origin` says otherwise, the actor tells the source. */
export async function insertUpload(
  tx: Transaction,
  grant: Planner,
  files: readonly ManifestEntry[],
  origin?: Origin,
): Promise<Upload> {
  const [{ id, token }, workspaceId] = [grant.actor, grant.workspace.id];
  const source = origin?.source ?? (id === plandock.id ? "generated" : token ? "api" : "browser");
  const authorIds = [...new Set([id, ...(origin?.authorIds ?? [])])];
  const manifestHash = await storeManifest(tx, workspaceId, files);
  return tx.upload.create({ data: { ...origin, workspaceId, source, authorIds, manifestHash } });
}

const holdsPlan = (file: UploadedFile): boolean =>
  startsLikePlan(bytesOf(file).subarray(0, PLAN_START_BYTES)) && isPlanJson(file.content);

/** A plan's JSON holds every secret, and no configuration reads one. */
async function withoutPlans(files: FileSet): Promise<FileSet> {
  const [kept, pace] = [new Map<string, UploadedFile>(), pacer()];
  for (const [path, file] of files) {
    await pace();
    if (!holdsPlan(file)) kept.set(path, file);
  }
  return kept;
}

/** `unread` are more of its files, which are stored already. */
async function store(
  grant: Planner,
  files: FileSet,
  origin: Origin,
  unread: readonly ManifestEntry[] = [],
): Promise<Upload> {
  const otherPaths = unread.map(({ path }) => path);
  if (needsConverting(files, otherPaths)) {
    // Only New run converts them, as someone has to read the result.
    if (grant.actor.token) refuseUnconverted();
  } else if (rootFolders(files).length === 0) {
    const [path] = files.keys();
    const what =
      files.size === 1 && bytesOf(files.get(path)!).length <= MAX_PLAN_BYTES / 10
        ? recognise(files.get(path)!.content)
        : "";
    if (typeof what === "object")
      refuse("invalid", `${path} is a plan made elsewhere. Import it: the API takes it in a part named plan.`);
    const paths = [...files.keys(), ...otherPaths];
    const has = /state|plan/.test(what)
      ? `${path} ${what}.`
      : paths.length === 0
        ? "It is empty."
        : `It has ${paths.slice(0, 5).join(", ")}${paths.length > 5 ? " and more" : ""}.`;
    refuse("invalid", `The upload has no .tf file. ${has} Upload the folder that holds your Terraform configuration.`);
  }
  const entries = [...unread, ...(await stageFiles(grant.workspace.id, await withoutPlans(files)))];
  await stageManifest(grant.workspace.id, entries);
  const upload = await transaction(async (tx) => {
    const count = `${entries.length} ${entries.length === 1 ? "file" : "files"}`;
    await audit(tx, grant, origin.originalId ? "upload.edit" : "upload.create", count);
    return insertUpload(tx, grant, entries, origin);
  });
  // Whoever asked for the upload goes on to read its list.
  if (entries.length > LONG_LIST) await letOthersIn();
  return upload;
}

export function refuseIfPurged(upload: Upload): void {
  refuseIfPruned(upload);
  if (upload.purged) refuse("conflict", "An admin has purged those files, so they cannot be planned again.");
}

/** With `keepPaths` the paths stay as sent, for a sender that names the root by one of them. A Compose project's do too, as its folder names it. */
export const createUpload = (
  grant: Planner,
  files: FileSet,
  { keepPaths, source }: Readonly<{ keepPaths?: boolean; source?: UploadSource }> = {},
): Promise<Upload> => store(grant, keepPaths || needsConverting(files) ? files : withoutTopFolder(files), { source });

/** The files of an upload that an edit has to read. The others are empty in `files`, and listed in `unread`. */
async function openForEdit(
  uploadId: string,
  edited: FileSet,
  removed: readonly string[],
): Promise<{ files: Map<string, UploadedFile>; unread: ManifestEntry[] }> {
  const entries = new Map([...(await entriesOf(uploadId))].filter(([path]) => !removed.includes(path)));
  const needed = new Set(
    [...withLinksFollowed(entries)].flatMap(([path, entry]) => (tellsOfSecrets(path) || edited.has(path) ? entry : [])),
  );
  const read = await withContents(
    [...entries].filter(([path, entry]) => entry.link || needed.has(entry) || edited.has(path)),
  );
  const unread = [...entries.values()].filter(({ path }) => !read.has(path));
  const empty = unread.map(({ path, mode }) => [path, { content: Buffer.alloc(0), mode }] as const);
  return { files: new Map([...read, ...empty]), unread };
}

/** A new upload: an earlier one with the editor's changes. */
export async function editUpload(
  grant: Planner,
  baseId: string,
  edited: FileSet,
  removed: readonly string[],
  source?: UploadSource,
): Promise<Upload> {
  const base = await findUpload(grant, baseId);
  refuseIfPurged(base);
  const { files, unread } = await openForEdit(base.id, edited, removed);
  const originals = withLinksFollowed(files);
  const fetched = await readModules(await lastModulesOf(base));
  for (const [path, file] of restoreSecrets(edited, new Map([...fetched, ...originals]))) {
    if (removed.includes(path)) continue;
    // As on a disk, an edit through a link changes the file behind it.
    const destination = originals.has(path) && !file.link ? destinationOf(path, files) : undefined;
    const real = destination && "path" in destination ? destination.path : path;
    const content = file.link ? file.content : withEndingsOf(originals.get(path)?.content, file.content);
    files.set(real, { content, mode: originals.get(path)?.mode ?? 0o644, link: file.link });
  }

  const collector = new Collector();
  for (const [path, { content, mode, link }] of files) {
    if (link) collector.addLink(path, link);
    else await collector.addFile(path, () => [content], mode);
  }

  for (const { size } of unread) collector.countBytes(size);
  const read = new Map(collector.finish());
  for (const { path } of unread) read.delete(path);

  const runs = await db().run.findMany({ where: { uploadId: base.id }, orderBy: { number: "desc" } });
  const settled = runs.some(wasAppliedWhole);
  const origin = {
    source,
    originalId: base.originalId ?? base.id,
    parentId: base.id,
    editedRunId: settled ? null : (runs[0]?.id ?? base.editedRunId),
    authorIds: settled ? [] : base.authorIds,
  };
  return store(grant, read, origin, unread);
}
