// What pages say of a connected workspace. They read only rows, and never wait for the repository.
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Run, Upload, Workspace } from "@/lib/server/database/generated/client";
import { plansEverything } from "@/lib/server/gate/authors";
import { describesState } from "@/lib/server/history/reapply";
import { findLastApplied } from "@/lib/server/history/versions";
import type { RunLink } from "@/lib/server/runs/lineage";
import { type Connection, connectionVersion, findConnection } from "./connections";
import { credentialOf, fingerprintOf } from "./remote";
import { commitUrl } from "./url";
import { webhookUrl } from "./webhook";

export type CommitView = Readonly<{ id: string; href?: string }>;

export type BranchStatus = Readonly<Pick<Connection, "branch" | "folder" | "allowsUploads" | "problem" | "rewritten">> &
  Readonly<{
    url: string;
    /** The newest that has been looked at. */
    commit?: CommitView;
    failure: string | null;
    /** Set if what is applied is not what the branch has, and no run is on its way to change that. */
    difference?: Readonly<{ live?: RunLink & Pick<Run, "kind">; hasSameFiles: boolean }>;
  }>;

/** Files that differ only in their comments plan no changes, and so never become those of the last apply. */
async function foundNoChanges(workspaceId: string, wanted: Upload, live: Run | undefined): Promise<boolean> {
  const runs = await db().run.findMany({
    where: { workspaceId, upload: { manifestHash: wanted.manifestHash }, status: "unchanged" },
    select: { options: true, revision: true },
    orderBy: { number: "desc" },
  });
  const match = runs.find(({ options }) => plansEverything(options));
  if (!match || !live || live.revision! < match.revision!) return !!match;
  // A repair of drift applies the same files again, which changes nothing of this.
  const before = await db().stateVersion.findFirst({
    where: { workspaceId, run: { revision: { lt: match.revision! } } },
    select: { run: { select: { uploadId: true } } },
    orderBy: { serial: "desc" },
  });
  return before?.run.uploadId === live.uploadId && describesState(live);
}

async function differenceOf(workspace: Workspace, { uploadId }: Connection): Promise<BranchStatus["difference"]> {
  if (!uploadId || workspace.applyingRunId) return undefined;
  const status = { in: ["queued" as const, "planning" as const, "planned" as const] };
  if (await db().run.count({ where: { workspaceId: workspace.id, uploadId, planOnly: false, status } }))
    return undefined;
  const live = await findLastApplied(workspace);
  const uploads = await db().upload.findMany({ where: { id: { in: [uploadId, live?.uploadId ?? uploadId] } } });
  const hasSameFiles = !!live && new Set(uploads.map(({ manifestHash }) => manifestHash)).size === 1;
  if (hasSameFiles && describesState(live)) return undefined;
  if (
    await foundNoChanges(
      workspace.id,
      uploads.find(({ id }) => id === uploadId)!,
      live,
    )
  )
    return undefined;
  return { live: live && { id: live.id, number: live.number, kind: live.kind }, hasSameFiles };
}

export async function branchStatus({ workspace }: Grant<"workspace.read">): Promise<BranchStatus | undefined> {
  const connection = await findConnection(workspace.id);
  if (!connection) return undefined;
  const { repository, branch, folder, allowsUploads, problem, rewritten, commit } = connection;
  return {
    ...{ url: repository.url, failure: repository.failure, branch, folder, allowsUploads, problem, rewritten },
    commit: commit ? { id: commit, href: commitUrl(repository, commit) } : undefined,
    difference: await differenceOf(workspace, connection),
  };
}

/** The branch, if the workspace applies nothing else. */
export async function onlyBranchOf({ workspace }: Grant<"workspace.plan">): Promise<string | undefined> {
  return (await db().gitConnection.findUnique({ where: { workspaceId: workspace.id, allowsUploads: false } }))?.branch;
}

export type GitSettings = Readonly<Pick<Connection, "branch" | "folder" | "varFiles" | "paths" | "allowsUploads">> &
  Readonly<Pick<Connection["repository"], "url" | "forge" | "publicKey">> &
  Readonly<{
    hasToken: boolean;
    username?: string;
    fingerprint?: string;
    /** The other workspaces on its repository, which share its credential and its webhook. */
    sharedWith: number;
    checkedAt?: string;
    webhook: Readonly<{ url: string; hasSecret: boolean; calledAt?: string }>;
  }>;

export async function gitSettings({
  workspace,
}: Grant<"workspace.settings">): Promise<Readonly<{ version: string; current?: GitSettings }>> {
  const connection = await findConnection(workspace.id);
  const version = connectionVersion(connection);
  if (!connection) return { version };
  const { repository, branch, folder, varFiles, paths, allowsUploads } = connection;
  const { id, url, forge, publicKey, hostKey, checkedAt, calledAt, sealedWebhookSecret } = repository;
  const { token, username } = credentialOf(repository);
  const current: GitSettings = {
    ...{ url, forge, publicKey, username, branch, folder, varFiles, paths, allowsUploads },
    hasToken: !!token,
    fingerprint: hostKey ? fingerprintOf(hostKey) : undefined,
    sharedWith: (await db().gitConnection.count({ where: { repositoryId: id } })) - 1,
    checkedAt: checkedAt?.toISOString(),
    webhook: { url: webhookUrl(id), hasSecret: !!sealedWebhookSecret, calledAt: calledAt?.toISOString() },
  };
  return { version, current };
}
