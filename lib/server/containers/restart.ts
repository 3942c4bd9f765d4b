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
import { containerIdOf } from "./live";

/** A database may take minutes to stop cleanly. */
export const RESTART_MINUTES = 10;

async function managedContainers(workspaceId: string): Promise<(Restartable & Readonly<{ key: string }>)[]> {
  const revisions = await db().resourceRevision.findMany({ where: { workspaceId, untilSerial: null } });
  // A deposed container has been replaced, and waits only to be deleted.
  const containers = revisions.filter(({ objectId, key }) => containerIdOf(objectId) && !key.endsWith(")"));
  const views = await readRedacted<ResourceView>(containers.map(({ recordHash }) => recordHash));
  return containers.map(({ key, objectId }, index) => {
    const argument = (name: string): string | undefined => textOf(field(views[index].attributes, name));
    const grace = argument("destroy_grace_seconds");
    return {
      key,
      id: containerIdOf(objectId)!,
      graceSeconds: grace === undefined ? undefined : Number(grace),
      mayStart: argument("start") !== "false" && argument("must_run") !== "false",
    };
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
