import { db } from "@/lib/server/database/client";
import type { ForgeLink, Preview, PullRequest, Repository } from "@/lib/server/database/generated/client";
import type { ForgeAccess } from "@/lib/server/forges/address";
import type { Connected } from "@/lib/server/git/commit-runs";
import type { Lease } from "@/lib/server/queue/leases";
import type { ForgeClient } from "./clients/client";

/** One turn of a forge's job. */
export type Look = Readonly<{
  lease: Lease;
  signal: AbortSignal;
  link: ForgeLink;
  repository: Repository;
  connections: readonly Connected[];
  access: ForgeAccess;
  client: ForgeClient;
}>;

export type Tracked = PullRequest & Readonly<{ previews: readonly Preview[] }>;

/** The pull requests that are open, and those of which there is still something to tell. */
export const trackedPullRequests = ({ link }: Look): Promise<Tracked[]> =>
  db().pullRequest.findMany({
    where: { repositoryId: link.repositoryId, isSettled: false },
    include: { previews: true },
    orderBy: { number: "desc" },
  });

export type Target = Readonly<{ connection: Connected; preview?: Preview }>;

/** The workspaces that follow the branch which a pull request is for. */
export const targetsOf = ({ connections }: Look, { branch, previews }: Tracked): Target[] =>
  connections
    .filter((connection) => connection.branch === branch)
    .map((connection) => ({
      connection,
      preview: previews.find(({ workspaceId }) => workspaceId === connection.workspaceId),
    }));
