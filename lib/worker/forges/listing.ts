// Copies what the forge says of its pull requests into rows.
import { db } from "@/lib/server/database/client";
import { pullRequestUrl } from "@/lib/server/forges/address";
import { endRuns } from "@/lib/server/forges/previews";
import { countChange } from "@/lib/server/health/change-count";
import { underLease } from "@/lib/server/queue/leases";
import type { Listed } from "./clients/client";
import { forgeFailure, ifMissing } from "./clients/http";
import type { Look, Tracked } from "./look";

/** How far the forge's clock may be behind ours. */
const SKEW_MS = 5 * 60_000;
const LONGEST_TITLE = 200;

/** Takes one pull request's failure, and throws it again only if the whole forge is down. */
type Excuse = (error: unknown) => Promise<void>;

/** If the forge will not say, the pull request waits for a click. After an outage, it is asked again. */
const canWrite = ({ client }: Look, { author }: Listed, excuse: Excuse): Promise<boolean> =>
  client.canWrite(author).catch(async (error: unknown) => {
    if (forgeFailure(error)?.isOutage) throw error;
    await excuse(error);
    return false;
  });

async function save(look: Look, known: Tracked | null, listed: Listed, excuse: Excuse): Promise<void> {
  const { lease, link, access } = look;
  const { number, state, branch, head, isFork, author, merge } = listed;
  const title = listed.title.slice(0, LONGEST_TITLE);
  const isSame = known?.head === head && known.state === state && known.branch === branch;
  if (isSame && known.title === title) return;
  const isTrusted = isSame ? known.isTrusted : state === "open" && !isFork && (await canWrite(look, listed, excuse));
  const { repositoryId } = link;
  const data = {
    ...{ title, state, branch, head, isFork, isTrusted, isSettled: false },
    ...{ author: author.login, url: pullRequestUrl(access, number), mergeCommit: merge?.commit },
  };
  await underLease(lease, async (tx) => {
    const where = { repositoryId_number: { repositoryId, number } };
    await tx.pullRequest.upsert({ where, create: { repositoryId, number, posted: [], ...data }, update: data });
    await countChange(tx, { git: { repositoryId } });
    if (!known || isSame) return;
    for (const preview of known.previews) {
      if (state !== "open") await endRuns(tx, preview, "discard", `Its pull request was ${state}.`);
      else await endRuns(tx, preview, "supersede", "Its pull request has changed.");
    }
    const pullRequestId = known.id;
    if (known.branch !== branch) await tx.preview.deleteMany({ where: { pullRequestId } });
    else await tx.preview.updateMany({ where: { pullRequestId }, data: { basis: "" } });
  });
}

export async function listPullRequests(look: Look, excuse: Excuse): Promise<void> {
  const { lease, link, client, connections } = look;
  const { repositoryId } = link;
  const checkedAt = new Date();
  const found = new Map<number, Listed>();
  for await (const listed of client.list("open")) found.set(listed.number, listed);
  // One may have been opened and merged since the last listing.
  const since = new Date((link.checkedAt ?? checkedAt).getTime() - SKEW_MS);
  for await (const listed of link.checkedAt ? client.list("merged") : []) {
    if (listed.updatedAt < since) break;
    if (listed.merge && listed.merge.at >= since) found.set(listed.number, listed);
  }

  for (const row of await db().pullRequest.findMany({ where: { repositoryId, state: "open" } })) {
    if (found.has(row.number)) continue;
    const deleted = { ...row, state: "closed", author: { id: 0, login: row.author }, updatedAt: checkedAt } as const;
    const listed = await client.get(row.number).catch(ifMissing(deleted)).catch(excuse);
    if (listed) found.set(row.number, listed);
  }
  for (const listed of found.values()) {
    const where = { repositoryId_number: { repositoryId, number: listed.number } };
    const known = await db().pullRequest.findUnique({ where, include: { previews: true } });
    // GitLab has no commit for a request that it is still preparing.
    if (listed.head && (known || connections.some(({ branch }) => branch === listed.branch)))
      await save(look, known, listed, excuse).catch(excuse);
  }
  await underLease(lease, (tx) => tx.forgeLink.update({ where: { repositoryId }, data: { checkedAt } }));
}
