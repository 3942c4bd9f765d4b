import type { Transaction } from "@/lib/server/database/client";
import type { Host, Workload } from "@/lib/server/database/generated/client";
import { queueMessage } from "@/lib/server/notifications/queue";
import { settings } from "@/lib/server/settings";
import { readNames } from "./names";

const MOST_NAMED = 50;

/** One message for those of a workspace's containers whose incidents have just been opened, or have just ended. */
export async function tellOfContainers(
  tx: Transaction,
  workspaceId: string,
  news: "degraded" | "recovered" | "removed",
  workloads: readonly Workload[],
): Promise<void> {
  if (workloads.length === 0) return;
  const { name: workspace, archived } = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  if (archived) return;
  const { url } = settings();
  const named = workloads.slice(0, MOST_NAMED);
  const namesOf = await readNames(tx, { workspaceId });
  const runs = await tx.run.findMany({
    where: { workspaceId, id: { in: named.flatMap(({ runId }) => runId ?? []) } },
    select: { id: true, number: true, message: true },
  });
  const containers = named.map((workload) => {
    const run = runs.find(({ id }) => id === workload.runId);
    return {
      address: workload.key,
      ...namesOf(workload),
      problem: news === "degraded" ? workload.problem : null,
      removed: news === "removed",
      lastRun: run ? { ...run, url: `${url}/runs/${run.id}` } : null,
    };
  });
  await queueMessage(
    tx,
    { id: workspaceId },
    {
      type: news === "degraded" ? "container.degraded" : "container.recovered",
      timestamp: new Date().toISOString(),
      data: { workspace, url: `${url}/workspaces/${workspace}`, count: workloads.length, containers },
    },
  );
}

/** It goes to the targets of each workspace that uses the host, so it names none of them. */
export async function tellOfHost(tx: Transaction, { id, name, seenAt, failure }: Host): Promise<void> {
  const users = { archived: false, OR: [{ hostId: id }, { otherHosts: { some: { id } } }] };
  await queueMessage(tx, users, {
    type: failure ? "host.unreachable" : "host.reachable",
    timestamp: new Date().toISOString(),
    data: { host: name, url: `${settings().url}/`, seenAt: seenAt!.toISOString() },
  });
}
