import type { ContainerInspectInfo } from "dockerode";
import { remember } from "@/lib/collections/maps";
import type { Upset, Use } from "@/lib/engine/links/links";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { containerSchema } from "@/lib/providers/docker/container/schema";
import { inspectContainer } from "@/lib/providers/docker/container/start";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import { isImageId } from "@/lib/providers/docker/image/reference";
import { inspectNetwork } from "@/lib/providers/docker/network/network";
import { toAttributes } from "@/lib/providers/sdk/plain";
import type { Value } from "@/lib/values/value";
import { isCutOffFrom } from "./cut-off";
import { referenceIn, textOf } from "./names";

// Docker turns a name into an id when a container is made, and never looks at the name again.

const MODES = { network_mode: "NetworkMode", pid_mode: "PidMode", ipc_mode: "IpcMode" } as const;

const imageIds = new WeakMap<DockerClient, Map<string, Promise<string | undefined>>>();

function imageIdOf(docker: DockerClient, name: string): Promise<string | undefined> {
  const known = remember(imageIds, docker, () => new Map());
  return remember(known, name, async () => (await inspectImage(docker, name))?.Id);
}

/** Whether the container's place on this network was one on an earlier network of its name. */
export function isOnOldNetwork(info: ContainerInspectInfo, { Id, Name }: { Id: string; Name: string }): boolean {
  const joined = info.NetworkSettings.Networks?.[Name]?.NetworkID;
  // Until a container has been on a network, the id is empty, or on Podman the name.
  return !!joined && joined !== Id && joined !== Name;
}

/** A container gets new namespaces at each start, and those that share the old ones are left in them. */
export const hasStartedSince = (
  { State: other }: ContainerInspectInfo,
  { State: own }: ContainerInspectInfo,
): boolean =>
  own.Running && other.Running && !other.Restarting && Date.parse(other.StartedAt) > Date.parse(own.StartedAt);

async function ofContainer(
  docker: DockerClient,
  info: ContainerInspectInfo,
  object: Value,
  use: Use,
): Promise<Upset | undefined> {
  const { start, must_run } = toAttributes(containerSchema, object);
  // A job that has ended needs nothing more.
  if (!info.State.Running && !(start && (must_run || info.State.Status === "created"))) return undefined;
  const other = await inspectContainer(docker, referenceIn(use));
  if (!other) return undefined;
  if (use.attribute === "volumes") return Date.parse(other.Created) > Date.parse(info.Created) ? "replaced" : undefined;
  const joined = info.HostConfig[MODES[use.attribute as keyof typeof MODES]]?.match(/^container:([0-9a-f]{64})$/)?.[1];
  if (joined && joined !== other.Id) return "replaced";
  return hasStartedSince(other, info) ? "restarted" : undefined;
}

/** What has happened to the thing that a container uses. Only what could have is looked up. */
export async function pastUpset(docker: DockerClient, object: Value, use: Use): Promise<Upset | undefined> {
  const [info, reference] = [docker.refreshed.get(textOf(object, "id") ?? ""), referenceIn(use)];
  if (!info) return undefined;
  if (use.noun === "container") return ofContainer(docker, info, object, use);
  if (use.noun === "image" && !isImageId(reference))
    return (await imageIdOf(docker, reference)) === info.Image ? undefined : "replaced";
  if (use.noun === "network" && isCutOffFrom(info, reference)) return "replaced";
  // Docker removes no network that a running container is on, and no volume that any container mounts.
  const network = use.noun === "network" && !info.State.Running && (await inspectNetwork(docker, reference));
  return network && isOnOldNetwork(info, network) ? "replaced" : undefined;
}
