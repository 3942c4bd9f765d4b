// The arguments that someone would write for an object: less what its image, the engine or Compose chose.
import { isDeepStrictEqual } from "node:util";
import type { ContainerInspectInfo } from "dockerode";
import type { CallContext } from "@/lib/engine/provider";
import { isComposeLabel } from "@/lib/providers/docker/compose";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { container } from "@/lib/providers/docker/container/container";
import { requestedPorts } from "@/lib/providers/docker/container/ports";
import { readConfig } from "@/lib/providers/docker/container/read";
import type { Container } from "@/lib/providers/docker/container/schema";
import type { AnonymousVolume } from "@/lib/providers/docker/container/storage";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import type { DockerObject } from "@/lib/providers/docker/inventory";
import { containerIn } from "@/lib/providers/docker/links/names";
import { network, ownOptions } from "@/lib/providers/docker/network/network";
import { nothingToImport, tidyPath } from "@/lib/providers/docker/shared";
import { volume } from "@/lib/providers/docker/volume/volume";
import { importResource, readResource } from "@/lib/providers/sdk/lifecycle";
import { toAttributes } from "@/lib/providers/sdk/plain";
import { Code, isZero } from "@/lib/providers/sdk/write-block";

export const RESOURCES = { docker_network: network, docker_volume: volume, docker_container: container };

/** What an engine gives a container that did not ask. */
const ENGINE_DEFAULTS = {
  ipc_mode: "private",
  log_driver: "json-file",
  runtime: "runc",
  shm_size: 64,
  platform: "linux",
};

const ENGINE_POOL = /^(172\.(1[7-9]|2\d|3[01])\.0\.0\/16|192\.168\.\d+\.0\/20)$/;

/** The address of an object that is adopted too, by its name or id. */
export type AddressOf = (type: DockerObject["type"], reference: string | undefined) => string | undefined;

type Found = Readonly<{
  labels: Container["labels"];
  driver?: string;
  options?: Record<string, string>;
  ipam_config?: readonly Readonly<{ subnet?: string; gateway?: string; ip_range?: string; aux_address?: object }>[];
}>;

/** What an import will find, less the labels that are no one's choice. Neither call uses its context. */
export async function readAttributes(client: DockerClient, { type, id }: DockerObject): Promise<Found> {
  const [bound, context] = [{ resource: RESOURCES[type], client, rules: { zeroIsUnset: true } }, {} as CallContext];
  const stored = await readResource(bound, await importResource(bound, type, id, context), context);
  const found = toAttributes(bound.resource.schema, (stored ?? nothingToImport(type, id)).value) as object as Found;
  const labels = found.labels.filter(({ label }) => !isComposeLabel(label) && label !== "com.docker.volume.anonymous");
  return Object.assign(found, { id: undefined, labels });
}

export const volumeArguments = (found: Found): object => ({
  ...found,
  driver: found.driver === "local" ? undefined : found.driver,
});

/** Docker does not say who chose a pool. With `mayBeAnyPool`, one of the shape that it hands out is taken for its choice. */
export function networkArguments(found: Found, mayBeAnyPool: boolean): object {
  const { driver, options = {}, ipam_config: pools = [] } = found;
  const isHandedOut = pools.every(
    ({ subnet = "", gateway, ip_range, aux_address = {} }) =>
      ENGINE_POOL.test(subnet) &&
      gateway === subnet.replace(/0\/\d+$/, "1") &&
      !ip_range &&
      Object.keys(aux_address).length === 0,
  );
  return {
    ...found,
    driver: driver === "bridge" ? undefined : driver,
    options: Object.fromEntries(JSON.parse(ownOptions(options))),
    ipam_config: mayBeAnyPool && isHandedOut ? [] : pools,
  };
}

/** Mounts these by the names that Docker gave them, so that the container's replacement has their data. */
function keeping(found: Container, kept: readonly AnonymousVolume[]): Container {
  if (kept.length === 0) return found;
  const nameAt = (path = "/"): string | undefined => kept.find(({ target }) => target === tidyPath(path))?.name;
  const mounts = found.mounts.map((mount) => ({ ...mount, source: nameAt(mount.target) ?? mount.source }));
  const volumes = found.volumes.filter((block) => block.volume_name || !nameAt(block.container_path));
  const named = [...mounts.map(({ source }) => source), ...volumes.map(({ volume_name }) => volume_name)];
  for (const { name, target } of kept)
    if (!named.includes(name)) volumes.push({ volume_name: name, container_path: target });
  return { ...found, mounts, volumes, remove_volumes: false };
}

const saysSomething = (block: object): boolean => !Object.values(block).every(isZero);

export async function containerArguments(
  docker: DockerClient,
  attributes: Found,
  { info, kept }: Readonly<{ info: ContainerInspectInfo; kept: readonly AnonymousVolume[] }>,
  addressOf: AddressOf,
): Promise<object> {
  const found = keeping(attributes as Container, kept);
  const image = readConfig((await inspectImage(docker, info.Image))?.Config);
  const { CgroupVersion } = await docker.call("read the engine's settings", (api) => api.info());
  const unasked = {
    ...image,
    ...ENGINE_DEFAULTS,
    // Docker drops the image's command for a container with an entry point of its own.
    command: isDeepStrictEqual(found.entrypoint, image.entrypoint) ? image.command : undefined,
    hostname: info.Id.slice(0, 12),
    cgroupns_mode: CgroupVersion === "2" ? "private" : "host",
  };
  const refer = (type: DockerObject["type"], given: string | undefined): Code | string | undefined => {
    const address = addressOf(type, given);
    return address ? new Code(`${address}.${type === "docker_container" ? "id" : "name"}`) : given;
  };
  const namespace = (mode: string | undefined): Code | undefined => {
    const address = addressOf("docker_container", containerIn(mode));
    return address ? new Code(`"container:\${${address}.id}"`) : undefined;
  };
  const own: Partial<Container> = Object.fromEntries(
    Object.entries(found).filter(([name, value]) => !isDeepStrictEqual(value, Reflect.get(unasked, name))),
  );
  const { network_mode: mode, networks_advanced: networks } = found;
  return {
    ...own,
    // Docker gives a container the host name of the one whose network it shares.
    hostname: containerIn(mode) ? undefined : own.hostname,
    ports: requestedPorts(info),
    network_mode: networks.some(({ name }) => name === mode)
      ? undefined
      : (namespace(mode) ?? refer("docker_network", mode)),
    pid_mode: namespace(own.pid_mode) ?? own.pid_mode,
    ipc_mode: namespace(own.ipc_mode) ?? own.ipc_mode,
    networks_advanced: networks.map((block) => ({ ...block, name: refer("docker_network", block.name) })),
    volumes: found.volumes.map((block) => ({
      ...block,
      volume_name: refer("docker_volume", block.volume_name),
      from_container: refer("docker_container", block.from_container),
    })),
    mounts: found.mounts.map((block) => ({
      ...block,
      source: refer("docker_volume", block.source),
      bind_options: block.bind_options.filter(saysSomething),
      volume_options: block.volume_options.filter(saysSomething),
    })),
  };
}
