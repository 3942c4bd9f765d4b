import { isDeepStrictEqual } from "node:util";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import { type GitConnection, Prisma, type Repository } from "@/lib/server/database/generated/client";
import { editSetting, loadUnchanged, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { countChange } from "@/lib/server/health/change-count";
import { ask } from "@/lib/server/queue/questions";
import { refuseIfArchived } from "@/lib/server/runs/create";
import { withdrawOffBranch } from "@/lib/server/runs/plan-only";
import { settings } from "@/lib/server/settings";
import { sealJson } from "@/lib/server/storage/vault";
import type { ConnectionForm } from "./form";
import { laneOf, lookNow, restartPolling } from "./polling";
import { type Credential, credentialOf, fingerprintOf } from "./remote";
import { forgeAt, parseGitUrl } from "./url";

/** Long enough to have someone else add a deploy key to the repository. */
const UNUSED_KEY_MS = 3 * 24 * 3600_000;

type Admin = Grant<"workspace.settings">;
export type Connection = GitConnection & Readonly<{ repository: Repository }>;

/** What an admin must do before an SSH URL can be tested. */
export type SshSteps = Readonly<{ publicKey: string; fingerprint: string; hasChanged: boolean }>;

export const findConnection = (workspaceId: string, from: Transaction = db()): Promise<Connection | null> =>
  from.gitConnection.findUnique({ where: { workspaceId }, include: { repository: true } });

export const requireConnection = async (workspaceId: string, from?: Transaction): Promise<Connection> =>
  (await findConnection(workspaceId, from)) ?? refuse("conflict", "This workspace is not connected to a repository.");

/** What decides which files are planned. */
const sourceOf = ({
  repositoryId,
  branch,
  folder,
  varFiles,
  paths,
}: Pick<GitConnection, "repositoryId" | "branch" | "folder" | "varFiles" | "paths">): unknown[] => [
  repositoryId,
  branch,
  folder,
  varFiles,
  paths,
];

export function connectionVersion(connection: Connection | null): string {
  if (!connection) return versionOf("not connected");
  const { forge, hostKey, sealedCredential } = connection.repository;
  return versionOf([sourceOf(connection), connection.allowsUploads, forge, hostKey, versionOf(sealedCredential)]);
}

const settingOf = ({ workspace }: Admin): Setting<Connection | null> => ({
  what: "The connection to git",
  load: (tx) => findConnection(workspace.id, tx),
  version: connectionVersion,
});

/** The key is kept before the repository is connected, since the forge must be given its public half first. */
async function addWithDeployKey(url: string): Promise<Repository> {
  const { privateKey, publicKey } = await ask("deployKey", null, laneOf(url));
  const create = { url, forge: forgeAt(url), publicKey, sealedCredential: sealJson({ privateKey }) };
  return transaction((tx) => tx.repository.upsert({ where: { url }, create, update: {} }));
}

/** The deploy key of a form that no one has come back to. */
export async function forgetUnusedKeys(): Promise<void> {
  const createdAt = { lt: new Date(Date.now() - UNUSED_KEY_MS) };
  await transaction((tx) => tx.repository.deleteMany({ where: { connections: { none: {} }, createdAt } }));
}

function credentialFrom({ url, token, username, forgetsToken }: ConnectionForm, stored: Credential): Credential {
  if (!url.startsWith("https:")) return stored;
  if (token) return { token, ...(username && { username }) };
  return forgetsToken || !stored.token ? {} : { ...stored, ...(username && { username }) };
}

/** Tests the connection, and saves it if it works. The worker then plans the branch. */
export async function connect(grant: Admin, form: ConnectionForm): Promise<Saved & Readonly<{ ssh?: SshSteps }>> {
  const { url, folder, varFiles, paths, allowsUploads } = form;
  const workspaceId = grant.workspace.id;
  refuseIfArchived(grant.workspace);
  const version = connectionVersion(await loadUnchanged(db(), grant, settingOf(grant)));
  let known = await db().repository.findUnique({ where: { url } });
  let hostKey = known?.hostKey;
  if (parseGitUrl(url)!.protocol === "ssh") {
    const offered = await ask("hostKeys", url, laneOf(url));
    known ??= await addWithDeployKey(url);
    hostKey = offered.find((key) => key === known!.hostKey || form.trusted.includes(fingerprintOf(key)));
    const ssh = { publicKey: known.publicKey!, fingerprint: fingerprintOf(offered[0]), hasChanged: !!known.hostKey };
    if (!hostKey) return { version, ssh };
  }
  const stored = known ? credentialOf(known) : {};
  const credential = credentialFrom(form, stored);
  const selection = { folder, varFiles, paths };
  const asked = { remote: { url, hostKey, ...credential }, branch: form.branch, selection };
  const branch = await ask("testBranch", asked, laneOf(url), 3000 * settings().limits.fetchSeconds);

  let unlinked = false;
  return editSetting(grant, settingOf(grant), {
    async write(tx, before) {
      const forge = form.forge === "none" ? null : form.forge || (known ? known.forge : forgeAt(url));
      const sealedCredential = isDeepStrictEqual(credential, stored) ? known?.sealedCredential : sealJson(credential);
      const access = { forge, hostKey, sealedCredential, failure: null };
      const repository = await tx.repository.upsert({
        where: { url },
        create: { url, publicKey: known?.publicKey, ...access },
        update: access,
      });
      // An API token is for one kind of forge, and with none chosen no page could remove it.
      if (known && known.forge !== forge)
        unlinked = (await tx.forgeLink.deleteMany({ where: { repositoryId: repository.id } })).count > 0;
      const data = { repositoryId: repository.id, branch, ...selection, allowsUploads };
      const isSame = before && isDeepStrictEqual(sourceOf(before), sourceOf(data));
      const afresh = { commit: null, problem: null, rewritten: null, uploadId: null, footprint: Prisma.DbNull };
      // Another repository has other readers.
      const postsDetails = before?.repositoryId === repository.id && before.postsDetails;
      const update = { ...data, postsDetails, ...(!isSame && afresh) };
      await tx.gitConnection.upsert({ where: { workspaceId }, create: { workspaceId, ...data }, update });
      if (before && before.repositoryId !== repository.id) await restartPolling(tx, before.repository);
      await restartPolling(tx, repository);
      await countChange(tx, { git: { repositoryId: repository.id } });
    },
    async onChange(tx, before) {
      await withdrawOffBranch(tx, workspaceId, `The workspace now plans from the branch ${branch}.`);
      const news = [
        `${url}, branch ${branch}, folder ${folder}`,
        varFiles.length > 0 && `variable files ${varFiles.join(" ")}`,
        paths.length > 0 && `other paths ${paths.join(" ")}`,
        allowsUploads && "uploads may be applied",
        credential.token !== stored.token && (credential.token ? "a new token" : "no token"),
        unlinked && "no more pull requests",
        hostKey && hostKey !== known?.hostKey && `host key ${fingerprintOf(hostKey)}`,
      ];
      await audit(tx, grant, before ? "git.change" : "git.connect", news.filter(Boolean).join(", "));
    },
  });
}

/** Runs, state and history stay as they are. */
export const disconnect = (grant: Admin): Promise<Saved> =>
  editSetting(grant, settingOf(grant), {
    async write(tx, connection) {
      if (!connection) return;
      await tx.gitConnection.delete({ where: { workspaceId: connection.workspaceId } });
      await restartPolling(tx, connection.repository);
      await countChange(tx, { id: connection.workspaceId });
    },
    onChange: (tx, before) => audit(tx, grant, "git.disconnect", before!.repository.url),
  });

/** Also tries again a commit that could not be planned, as after a limit has been raised. */
export const checkBranchNow = ({ workspace }: Grant<"workspace.plan">): Promise<void> =>
  transaction(async (tx) => {
    const { workspaceId, repositoryId, problem } = await requireConnection(workspace.id, tx);
    if (problem) await tx.gitConnection.update({ where: { workspaceId }, data: { commit: null } });
    await lookNow(tx, repositoryId);
  });
