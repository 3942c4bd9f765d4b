import type { ContainerInspectInfo } from "dockerode";
import type { ApplyContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { removeContainer } from "@/lib/providers/docker/container/remove";
import { endpointWire } from "@/lib/providers/docker/container/request";
import type { Container } from "@/lib/providers/docker/container/schema";
import { inspectContainer, startContainer } from "@/lib/providers/docker/container/start";
import { stopContainer } from "@/lib/providers/docker/container/stop";
import { inspectNetwork } from "@/lib/providers/docker/network/network";
import { isOwnNetwork, sharedContainers } from "./names";
import { hasStartedSince, isOnOldNetwork } from "./past";

const disconnect = (docker: DockerClient, network: string, Container: string, Force = false): Promise<unknown> =>
  docker.find(`leave network ${network}`, (api) => api.getNetwork(network).disconnect({ Container, Force }));

/** Those of these containers' ids that are on a network. */
export async function membersAmong(docker: DockerClient, id: string, leavers: ReadonlySet<string>): Promise<string[]> {
  const members = leavers.size > 0 ? Object.keys((await inspectNetwork(docker, id))?.Containers ?? {}) : [];
  return members.filter((one) => leavers.has(one));
}

export async function vacateNetwork(docker: DockerClient, id: string, leavers: ReadonlySet<string>): Promise<void> {
  for (const member of await membersAmong(docker, id, leavers)) await disconnect(docker, id, member);
}

/**
 * Those of these containers that mount a volume. One that has borrowed it from a container that has since gone
 * holds it though nothing on record says so, and so its own delete may come too late.
 */
export async function mountersAmong(
  docker: DockerClient,
  name: string,
  borrowers: readonly Container[],
): Promise<Container[]> {
  const found = await Promise.all(borrowers.map(({ id }) => inspectContainer(docker, id!)));
  return borrowers.filter((_, at) => found[at]?.Mounts?.some(({ Name }) => Name === name));
}

export async function vacateVolume(
  docker: DockerClient,
  name: string,
  borrowers: readonly Container[],
  context: ApplyContext,
): Promise<void> {
  for (const borrower of await mountersAmong(docker, name, borrowers)) await removeContainer(docker, borrower, context);
}

async function rejoinNetworks(docker: DockerClient, info: ContainerInspectInfo, container: Container): Promise<void> {
  const { network_mode, networks_advanced: blocks } = container;
  const wanted = blocks.some(({ name }) => name === network_mode) ? blocks : [...blocks, { name: network_mode }];
  for (const block of wanted.filter(({ name }) => isOwnNetwork(name))) {
    const network = await inspectNetwork(docker, block.name);
    if (network && Object.hasOwn(info.NetworkSettings.Networks ?? {}, network.Name)) {
      if (!isOnOldNetwork(info, network)) continue;
      await disconnect(docker, network.Name, info.Id, true);
    }
    const request = { Container: info.Id, EndpointConfig: endpointWire.write(block) as object };
    await docker.call(`connect to network ${block.name}`, (api) => api.getNetwork(block.name).connect(request));
  }
}

async function isLeftBehind(docker: DockerClient, info: ContainerInspectInfo): Promise<boolean> {
  const others = await Promise.all(sharedContainers(info).map((id) => inspectContainer(docker, id)));
  return others.some((other) => other && hasStartedSince(other, info));
}

/** Puts a container on the networks that now have the names that it uses. With `mayRestart`, likewise for namespaces. */
export async function relink(
  docker: DockerClient,
  container: Container,
  mayRestart: boolean,
  context: ApplyContext,
): Promise<void> {
  const info = await inspectContainer(docker, container.id!);
  if (!info) return;
  await rejoinNetworks(docker, info, container);
  if (!mayRestart || !(await isLeftBehind(docker, info))) return;
  await stopContainer(docker, container, context);
  await startContainer(docker, info.Id, container, context);
}
