import pLimit from "p-limit";
import { repositoryOf } from "@/lib/providers/docker/image/reference";
import { db } from "@/lib/server/database/client";
import type { Host } from "@/lib/server/database/generated/client";
import { endpointOf } from "@/lib/server/hosts/connections";
import { listedRegistries } from "@/lib/server/hosts/registries";
import { type Lease, releaseLease, underLease } from "@/lib/server/queue/leases";
import { imagesInUse, type Offer, storeOffers } from "@/lib/server/updates/records";
import { amendSchedule, queueDueUpdateCheck, readSchedule } from "@/lib/server/updates/schedule";
import type { HeldLease } from "@/lib/worker/held-lease";
import { pause, repeat } from "@/lib/worker/polling";
import { Registries } from "./registries";

const WORKSPACES_AT_ONCE = 8;
/** So that a server which restarts again and again does not ask the registries each time. */
const FIRST_LOOK_MS = 3_600_000;
const LOOK_MS = 300_000;

async function checkWorkspace(lease: Lease, registries: Registries, id: string, host: Host): Promise<void> {
  const endpoint = endpointOf(host, await listedRegistries());
  const [offers, failures] = [[] as Offer[], new Map<string, string>()];
  for (const { name, digest } of await imagesInUse(db(), id)) {
    const found = await registries.look(endpoint, name);
    const image = { name, repository: repositoryOf(name), digest: digest! };
    if (found.failure) failures.set(name, found.failure);
    if (found.digest && found.digest !== digest) offers.push({ ...image, step: "digest", target: found.digest });
    for (const step of ["patch", "minor", "major"] as const)
      if (found.tags?.has(step)) offers.push({ ...image, step, target: found.tags.get(step)! });
  }
  await underLease(lease, async (tx) => {
    await storeOffers(tx, id, offers, failures);
    await amendSchedule(tx, { waits: Object.fromEntries(registries.waits) });
  });
}

export async function checkForUpdates({ lease, lost }: HeldLease<Lease>, shutdown: AbortSignal): Promise<void> {
  const signal = AbortSignal.any([lost, shutdown]);
  const checkedAt = new Date().toISOString();
  const waits = Object.entries((await readSchedule()).waits ?? {}).filter(([, until]) => until > checkedAt);
  // A check that fails counts too, or the registries would be asked again every few minutes.
  await underLease(lease, (tx) => amendSchedule(tx, { checkedAt }));
  const registries = new Registries(new Map(waits), signal);
  const workspaces = await db().workspace.findMany({
    where: { archived: false, serial: { gt: 0 }, hostId: { not: null } },
    select: { id: true, host: true },
  });
  try {
    const inTurn = pLimit(WORKSPACES_AT_ONCE);
    await Promise.all(workspaces.map(({ id, host }) => inTurn(checkWorkspace, lease, registries, id, host!)));
  } catch (error) {
    if (!shutdown.aborted) throw error;
    return releaseLease(lease);
  }
  await underLease(lease, (tx) => tx.queuedJob.delete({ where: { id: lease.id } }));
}

export const keepCheckingForUpdates = (shutdown: AbortSignal): Promise<void> =>
  pause(FIRST_LOOK_MS, shutdown).then(() => repeat(LOOK_MS, queueDueUpdateCheck, shutdown));
