import type { ContainerPlace, Live } from "@/lib/jobs/live";
import type { ResourceView } from "@/lib/review/resources";
import { field } from "@/lib/secrets/redacted";
import type { Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { db } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { lastApplied } from "@/lib/server/history/versions";
import { usableBy } from "@/lib/server/hosts/connections";
import { ask } from "@/lib/server/queue/questions";
import { inputsOf } from "@/lib/server/runs/inputs";
import { readRedacted } from "@/lib/server/storage/blobs";

const PREFIX = "docker_container ";

export const containerIdOf = (objectId: string | null | undefined): string | undefined =>
  objectId?.startsWith(PREFIX) ? objectId.slice(PREFIX.length) : undefined;

/** A host that is known not to answer is not asked, so its open pages take no worker's slot. */
async function findContainer(workspace: Workspace, key: string): Promise<ContainerPlace> {
  const { dockerId: id, hostId } =
    (await db().workload.findFirst({ where: { workspaceId: workspace.id, key, isService: false } })) ??
    refuse("not-found", "The workspace has no container at this address.");
  const host = hostId && (await db().host.findFirst({ where: { id: hostId, ...usableBy(workspace.id) } }));
  if (!host) refuse("conflict", "It has not been found on any host that this workspace may use.");
  if (host.failure) refuse("unavailable", "Its host does not answer.");
  return { inputs: inputsOf(await lastApplied(workspace)), hostId: host.id, id };
}

/** Apart from the host's own lane, so that open pages do not delay a restart. */
const laneOf = ({ hostId }: ContainerPlace): string => `live ${hostId}`;

async function hasSecretLimit({ id: workspaceId }: Workspace, key: string): Promise<boolean> {
  const revision = await db().resourceRevision.findFirst({ where: { workspaceId, key, untilSerial: null } });
  if (!revision) return true;
  const [{ attributes }] = await readRedacted<ResourceView>([revision.recordHash]);
  return ["memory", "cpus", "cpu_quota", "cpu_period", "cpu_set"].some(
    (name) => field(attributes, name)?.kind === "secret",
  );
}

/** The container at an address, as it is now. What it and its healthcheck print comes only for those who may read logs. */
export async function watchContainer(
  { workspace, role }: Grant<"workspace.read">,
  key: string,
  logVersion?: string,
): Promise<Live> {
  const place = await findContainer(workspace, key);
  const withLog = allows(role, "workspace.read-logs");
  const live = await ask("container", { ...place, withLog, logVersion }, laneOf(place));
  if ("failure" in live || !live.found.usage || !(await hasSecretLimit(workspace, key))) return live;
  const { cpuLimit, memoryLimit, ...usage } = live.found.usage;
  return { found: { ...live.found, usage } };
}

export async function downloadLog({ workspace }: Grant<"workspace.read-logs">, key: string): Promise<string> {
  const place = await findContainer(workspace, key);
  const answer = await ask("logFile", place, laneOf(place));
  return "found" in answer ? answer.found : refuse("unavailable", answer.failure);
}
