import type { ContainerInspectInfo } from "dockerode";
import type { ApplyContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { sharedContainers } from "@/lib/providers/docker/links/names";
import { relink } from "@/lib/providers/docker/links/relink";
import { inspectNetwork } from "@/lib/providers/docker/network/network";
import { unlessDockerFails } from "@/lib/providers/docker/ownership/claims";
import type { Notes } from "@/lib/providers/sdk/private-data";
import { ownVolumes, removeContainer, removeLeftVolumes } from "./remove";
import { limits } from "./request";
import type { Container } from "./schema";
import { awaitHealthy, inspectContainer } from "./start";
import { stopContainer } from "./stop";

const isId = (reference: string): boolean => /^[0-9a-f]{64}$/.test(reference);

const asideSuffix = (id: string): string => `-old-${id.slice(0, 12)}`;

/**
 * Docker removes no volume that a stopped container mounts, so one that was set aside has to go with it. Its anonymous
 * volumes stay until the release has proved itself, and `deleteContainer` erases them then.
 */
export async function removeSetAsideUsers(docker: DockerClient, volume: string): Promise<void> {
  const filters = { volume: [volume], status: ["exited", "created"] };
  const users = await docker.call(`list the users of volume ${volume}`, (api) =>
    api.listContainers({ all: true, filters }),
  );
  for (const { Id } of users.filter(({ Id, Names }) => Names[0].endsWith(asideSuffix(Id))))
    await docker.find(`remove container ${Id}`, (api) => api.getContainer(Id).remove());
}

export async function deleteContainer(
  docker: DockerClient,
  container: Container,
  context: ApplyContext,
  { anonymousVolumes }: Notes,
): Promise<void> {
  if (anonymousVolumes && !(await inspectContainer(docker, container.id!)))
    return removeLeftVolumes(docker, anonymousVolumes.split(" "), context);
  await removeContainer(docker, container, context);
}

export const renameContainer = (docker: DockerClient, id: string, name: string): Promise<unknown> =>
  docker.find(`rename container ${name}`, (api) => api.getContainer(id).rename({ name }));

/** Stops a container and frees its name. It keeps its id and its files, and a reboot does not start it. */
export async function setAside(
  docker: DockerClient,
  container: Container,
  context: ApplyContext,
): Promise<Notes | undefined> {
  const { id = "", name, restart, rm, remove_volumes } = container;
  // With `rm`, a container does not outlast its stop.
  if (rm) return void (await removeContainer(docker, container, context));
  const volumes = remove_volumes ? await ownVolumes(docker, id) : [];
  if (restart !== "no")
    await docker.find(`update container ${name}`, (api) =>
      api.getContainer(id).update({ RestartPolicy: { Name: "no" } }),
    );
  await stopContainer(docker, container, context);
  if (!name.endsWith(asideSuffix(id))) await renameContainer(docker, id, name + asideSuffix(id));
  return volumes.length > 0 ? { anonymousVolumes: volumes.join(" ") } : undefined;
}

/** Docker fixes by id the network and the namespaces that a container starts in, so it cannot outlive them. */
async function hasLostItsBase(docker: DockerClient, info: ContainerInspectInfo): Promise<boolean> {
  const mode = info.HostConfig.NetworkMode ?? "";
  if (isId(mode) && !(await inspectNetwork(docker, mode))) return true;
  const shared = await Promise.all(sharedContainers(info).map((id) => inspectContainer(docker, id)));
  return shared.includes(undefined);
}

/** Gives a container its name, limits, restart policy and networks back. False if it has to be made again. */
export async function restoreContainer(
  docker: DockerClient,
  container: Container,
  shouldRun: boolean,
  context: ApplyContext,
): Promise<boolean> {
  const { id = "", name } = container;
  const info = await inspectContainer(docker, id);
  if (!info) return false;
  if (shouldRun && (await hasLostItsBase(docker, info))) {
    await removeContainer(docker, { ...container, remove_volumes: false }, context);
    return false;
  }
  if (info.Name !== `/${name}`) await renameContainer(docker, id, name);
  await docker.call(`update container ${name}`, (api) => api.getContainer(id).update(limits(container)));
  await relink(docker, container, shouldRun, context);
  if (!shouldRun) await stopContainer(docker, container, context);
  if (!shouldRun || info.State.Running) return true;
  await docker.call(`start container ${name}`, (api) => api.getContainer(id).start());
  // Its dependants wait as they would in an apply. Whether it is well is for the watch that follows to say.
  if (container.wait) await awaitHealthy(docker, id, container, true).catch(unlessDockerFails);
  return true;
}
