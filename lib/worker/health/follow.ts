// A follower runs in the worker itself: it evaluates nothing of a user's, and a process for each host would idle.
import { ProviderError } from "@/lib/engine/provider";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { measureDisk } from "@/lib/providers/docker/health/disk";
import { followEvents } from "@/lib/providers/docker/health/events";
import { failCall } from "@/lib/providers/sdk/validation";
import type { Host } from "@/lib/server/database/generated/client";
import { storeContact } from "@/lib/server/health/following";
import { volumeKey } from "@/lib/server/health/services";
import { endpointOf } from "@/lib/server/hosts/connections";
import { type Lease, releaseLease, underLease } from "@/lib/server/queue/leases";
import type { HeldLease } from "@/lib/worker/held-lease";
import { pause } from "@/lib/worker/polling";
import { Inspector } from "./inspector";

const ROUND_MS = 1000;
const RETRY_MS = 3000;
const ANSWER_SECONDS = 10;
const DISK_MS = 3_600_000;

async function keepMeasuring(lease: Lease, docker: DockerClient, { id, disk }: Host, over: AbortSignal): Promise<void> {
  if (disk) await pause(Math.min(DISK_MS, Date.parse(disk.measuredAt) + DISK_MS - Date.now()), over);
  while (!over.aborted) {
    try {
      const { sizes, ...use } = await measureDisk(docker);
      const volumeSizes = Object.fromEntries(sizes.map(([name, bytes]) => [volumeKey(name), bytes]));
      const data = { disk: { ...use, volumeSizes, measuredAt: new Date().toISOString() } };
      await underLease(lease, (tx) => tx.host.update({ where: { id }, data }));
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
    }
    await pause(DISK_MS, over);
  }
}

/** Follows a host until its stream has a gap. Throws a ProviderError if it did not get as far as listing what runs. */
async function followUntilGap(lease: Lease, stop: AbortSignal): Promise<void> {
  const host = await underLease(lease, (tx) => tx.host.findUniqueOrThrow({ where: { id: lease.hostId! } }));
  const docker = new DockerClient(endpointOf(host));
  const over = new AbortController();
  const end = (): void => (over.abort(), docker.close());
  stop.addEventListener("abort", end, { signal: over.signal });
  if (stop.aborted) end();

  let hasListed = false;
  let tasks: Promise<void>[] = [];
  try {
    const contact = { engineVersion: (await docker.engine()).version };
    const { SystemTime } = await docker.call("read the engine's time", (api) => api.info(), ANSWER_SECONDS);
    let [since, openedAt] = [Date.parse(SystemTime), performance.now()];
    const inspector = new Inspector(lease, docker, () => since + performance.now() - openedAt);

    async function listen(): Promise<void> {
      for (let next; (next = await followEvents(docker, since, (event) => inspector.notice(event)));) {
        [since, openedAt] = [next, performance.now()];
        if (hasListed) await storeContact(lease, contact);
      }
    }
    async function inspect(): Promise<void> {
      while ((await pause(ROUND_MS, over.signal), !over.signal.aborted)) {
        await inspector.round();
        if (!hasListed && !over.signal.aborted) await storeContact(lease, contact);
        hasListed ||= !over.signal.aborted;
      }
    }
    tasks = [listen(), inspect(), keepMeasuring(lease, docker, host, over.signal)];
    await Promise.race(tasks);
    if (!hasListed) failCall("Cannot follow Docker", "The engine ends its stream of events as soon as it is opened.");
  } catch (error) {
    if (!hasListed || !(error instanceof ProviderError)) throw error;
  } finally {
    end();
    await Promise.allSettled(tasks);
  }
}

export async function followHost({ lease, lost }: HeldLease<Lease>, shutdown: AbortSignal): Promise<void> {
  const stop = AbortSignal.any([lost, shutdown]);
  while (!stop.aborted) {
    try {
      await followUntilGap(lease, stop);
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      if (!stop.aborted) await storeContact(lease, { failure: error.problems[0].detail });
      await pause(RETRY_MS, stop);
    }
  }
  if (!lost.aborted) await releaseLease(lease);
}
