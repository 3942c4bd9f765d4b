// A forge's one job for a repository: list the pull requests, plan them, follow their merges, and post what has changed.
import { db } from "@/lib/server/database/client";
import { toRefusal } from "@/lib/server/errors";
import { type ForgeAccess, projectOf } from "@/lib/server/forges/address";
import { countChange } from "@/lib/server/health/change-count";
import { type Lease, LeaseLost, releaseLease, underLease } from "@/lib/server/queue/leases";
import { unseal } from "@/lib/server/storage/vault";
import type { HeldLease } from "@/lib/worker/held-lease";
import { askForAccounts, completeAuthors } from "./authors";
import { clientFor } from "./clients/client";
import { forgeFailure } from "./clients/http";
import { listPullRequests } from "./listing";
import { type Look, trackedPullRequests } from "./look";
import { followMerge } from "./merges";
import { postPullRequest } from "./posting";
import { previewPullRequest } from "./previewing";

const POLL_MS = 30_000;

const nextPoll = (): Date => new Date(Date.now() + POLL_MS);
const hasCome = (time: Date | null): boolean => !time || time <= new Date();

/** Returns the login of the token's account. */
export async function testForge(access: ForgeAccess): Promise<string> {
  const client = await clientFor(access);
  try {
    const account = await client.signIn();
    await client.list("open")[Symbol.asyncIterator]().next();
    return account;
  } catch (error) {
    throw forgeFailure(error) ?? error;
  }
}

/** One pull request's failure holds up no other, and while the forge is down, all that needs only git goes on. */
async function takeTurn(look: Look): Promise<void> {
  const { lease, link, client, signal } = look;
  let retryAt = hasCome(link.retryAt) ? null : link.retryAt;
  let failure = retryAt && link.failure;
  function note(error: unknown): void {
    if (error instanceof LeaseLost || signal.aborted) throw error;
    const known = forgeFailure(error);
    if (known?.isOutage) [retryAt, failure] = [known.facts.retryAt ?? nextPoll(), known.message];
    failure ??= (known ?? toRefusal(error)).message;
  }
  /** Notes a failure that is one pull request's own, and throws one that would meet the others too. */
  async function excuse(error: unknown): Promise<void> {
    const known = forgeFailure(error);
    if (!known?.isOutage) return note(error);
    if (known.facts.retryAt) throw error;
    // A fault or a silence may be about this pull request alone. Another request tells.
    await client.signIn().catch((other: unknown) => {
      if (forgeFailure(other)?.isOutage) throw other;
    });
    failure ??= known.message;
  }

  const lists = !retryAt && hasCome(link.listAt);
  if (lists) await listPullRequests(look, excuse).catch(note);
  const pulls = await trackedPullRequests(look);
  for (const pull of pulls) if (pull.state === "merged") await followMerge(look, pull).catch(note);
  if (!retryAt) await askForAccounts(look).catch(excuse).catch(note);
  await completeAuthors(look).catch(note);
  for (const pull of pulls)
    if (pull.state === "open") await previewPullRequest(look, pull, lists && !retryAt).catch(note);
  for (const pull of await trackedPullRequests(look))
    if (!retryAt) await postPullRequest(look, pull).catch(excuse).catch(note);

  if (!lists) failure ??= link.failure;
  await underLease(lease, async (tx) => {
    await tx.forgeLink.update({ where: { repositoryId: link.repositoryId }, data: { failure, retryAt } });
    if (failure !== link.failure) await countChange(tx, { git: { repositoryId: link.repositoryId } });
  });
}

export async function followForge({ lease, lost }: HeldLease<Lease>, shutdown: AbortSignal): Promise<void> {
  const where = { repositoryId: lease.forgeLinkId! };
  // The next turn is set first, so that a webhook or a run's new status during this one brings it forward.
  const { repository, ...link } = await underLease(lease, async (tx) => {
    const found = await tx.forgeLink.findUniqueOrThrow({ where, include: { repository: true } });
    const listAt = hasCome(found.listAt) ? nextPoll() : found.listAt;
    await tx.forgeLink.update({ where, data: { listAt } });
    await tx.queuedJob.update({ where: { id: lease.id }, data: { dueAt: listAt, createdAt: new Date() } });
    return found;
  });
  const connections = await db().gitConnection.findMany({
    where: { ...where, workspace: { archived: false } },
    include: { workspace: true },
    orderBy: { workspace: { name: "asc" } },
  });
  const { forge, url } = repository;
  if (forge && connections.length > 0) {
    const signal = AbortSignal.any([lost, shutdown]);
    const { address, sealedToken } = link;
    const access = { forge, address, project: projectOf(url, address), token: String(unseal(sealedToken)) };
    const client = await clientFor(access, signal);
    await takeTurn({ lease, signal, link, repository, connections, access, client }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }
  await releaseLease(lease);
}
