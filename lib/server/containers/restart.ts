import type { Restartable } from "@/lib/providers/docker/health/restart";
import type { ResourceView } from "@/lib/review/resources";
import { field, textOf } from "@/lib/secrets/redacted";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { lastApplied } from "@/lib/server/history/versions";
import { hostLane } from "@/lib/server/queue/jobs";
import { ask } from "@/lib/server/queue/questions";
import { inputsOf } from "@/lib/server/runs/inputs";
import { readRedacted } from "@/lib/server/storage/blobs";

/** A database may take minutes to stop cleanly. */
export const RESTART_MINUTES = 10;

async function managedContainers(workspaceId: string): Promise<(Restartable & Readonly<{ key: string }>)[]> {
  const workloads = await db().workload.findMany({ where: { workspaceId, isService: false } });
  const revisions = await db().resourceRevision.findMany({ where: { workspaceId, untilSerial: null } });
  const hashes = new Map(revisions.map(({ key, recordHash }) => [key, recordHash]));
  const held = workloads.filter(({ key }) => hashes.has(key));
  const views = await readRedacted<ResourceView>(held.map(({ key }) => hashes.get(key)!));
  return held.map(({ key, dockerId, duty }, index) => {
    const grace = textOf(field(views[index].attributes, "destroy_grace_seconds"));
    return { key, id: dockerId, graceSeconds: grace ? Number(grace) : undefined, mayStart: duty === "serve" };
  });
}

/** Restarts the container at an address, with no run. Gives the addresses that were restarted, its sidecars' among them. */
export async function restartContainer(grant: Grant<"workspace.restart">, key: string): Promise<string[]> {
  const { workspace } = grant;
  const containers = await managedContainers(workspace.id);
  const container =
    containers.find((one) => one.key === key) ?? refuse("not-found", "The workspace has no container at this address.");
  const inputs = inputsOf(await lastApplied(workspace));
  await transaction(async (tx) => {
    const { applyingRunId } = await tx.workspace.findUniqueOrThrow({ where: { id: workspace.id } });
    if (applyingRunId) refuse("conflict", "A run is being applied here. Restart the container once that has ended.");
    await audit(tx, grant, "container.restart", key);
  });
  const lane = await hostLane(db(), workspace.id);
  const answer = await ask("restart", { inputs, container, containers }, lane, RESTART_MINUTES * 60_000);
  if ("found" in answer && answer.found) return answer.found.map((id) => containers.find((one) => one.id === id)!.key);
  await transaction((tx) => audit(tx, grant, "container.restart-failed", key));
  return "failure" in answer
    ? refuse("conflict", answer.failure)
    : refuse("conflict", "The host no longer has this container. Check for drift to put it back.");
}
