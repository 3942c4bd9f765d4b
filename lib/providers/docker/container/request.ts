import type { ContainerCreateOptions, HostConfig } from "dockerode";
import { healthcheckWire, mountsWire } from "@/lib/providers/docker/common-blocks";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { assignments, each, labels, orElse, scaled, shape, type Wire } from "@/lib/providers/docker/wire";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { failCall } from "@/lib/providers/sdk/validation";
import { deviceRequestsOf } from "./gpus";
import { networksOf } from "./same-networks";
import type { Container } from "./schema";

const megabytes = scaled(2 ** 20);

export const portKey = ({ internal, protocol }: Container["ports"][number]): string =>
  `${internal}/${protocol.toLowerCase()}`;

export const limitsWire = shape({
  restart: "RestartPolicy.Name",
  max_retry_count: "RestartPolicy.MaximumRetryCount",
  memory: ["Memory", megabytes],
  memory_swap: ["MemorySwap", megabytes],
  memory_reservation: ["MemoryReservation", megabytes],
  cpu_shares: "CpuShares",
  cpu_set: "CpusetCpus",
});

/** The settings that Docker can also change on a live container. */
export function limits(container: Container): HostConfig {
  // Docker's own default is twice the memory, but it applies that only at creation.
  const memory_swap = container.memory_swap || 2 * (container.memory ?? 0);
  return limitsWire.write({ ...container, memory_swap } as never) as HostConfig;
}

export const endpointWire: Readonly<{
  write(network: Container["networks_advanced"][number]): unknown;
  read: Wire["read"];
}> = shape({
  aliases: "Aliases",
  mac_address: "MacAddress",
  driver_opts: ["DriverOpts", assignments],
  ipv4_address: "IPAMConfig.IPv4Address",
  ipv6_address: "IPAMConfig.IPv6Address",
  link_local_ips: "IPAMConfig.LinkLocalIPs",
  gw_priority: "GwPriority",
}) as never;

/** Docker reads an empty list as "none" where the provider means "the image's". */
const unlessEmpty: Wire = {
  write: (words: string[]) => (words.length > 0 ? words : undefined),
  read: (words?: string[]) => words ?? [],
};

/** What an image can set as well. */
export const configWire = shape({
  command: ["Cmd", unlessEmpty],
  entrypoint: ["Entrypoint", unlessEmpty],
  env: ["Env", orElse([])],
  labels: ["Labels", labels],
  healthcheck: ["Healthcheck", healthcheckWire],
  user: "User",
  working_dir: "WorkingDir",
  stop_signal: ["StopSignal", orElse("")],
  hostname: "Hostname",
  domainname: "Domainname",
  tty: "Tty",
  stdin_open: "OpenStdin",
  stop_timeout: ["StopTimeout", { write: (seconds: number) => seconds || undefined, read: (seconds) => seconds ?? 0 }],
});

const throttles = each(shape({ path: "Path", rate: "Rate" }));

const extraHost: Wire = {
  write: ({ host, ip }: Container["host"][number]) => `${host}:${ip}`,
  read: (entry: string) => /^(?<host>[^:=]*)[:=](?<ip>.*)$/.exec(entry)?.groups,
};

const deviceRequest = shape({
  driver: "Driver",
  count: "Count",
  device_ids: "DeviceIDs",
  capabilities: ["Capabilities", { write: (all: string[]) => [all], read: (choices?: string[][]) => choices?.[0] }],
  options: "Options",
});

const processors: Wire = {
  write: (count: string) => Math.round(Number(count) * 1e9),
  read: (billionths?: number) => (billionths ? String(billionths / 1e9) : undefined),
};

export const hostWire = shape({
  rm: "AutoRemove",
  mounts: ["Mounts", mountsWire],
  tmpfs: "Tmpfs",
  publish_all_ports: "PublishAllPorts",
  network_mode: "NetworkMode",
  host: ["ExtraHosts", each(extraHost)],
  dns: "Dns",
  dns_opts: "DnsOptions",
  dns_search: "DnsSearch",
  privileged: "Privileged",
  read_only: "ReadonlyRootfs",
  security_opts: ["SecurityOpt", orElse([])],
  group_add: "GroupAdd",
  init: ["Init", orElse(false)],
  ipc_mode: "IpcMode",
  pid_mode: "PidMode",
  userns_mode: "UsernsMode",
  cgroup_parent: "CgroupParent",
  cgroupns_mode: "CgroupnsMode",
  runtime: "Runtime",
  log_driver: "LogConfig.Type",
  log_opts: "LogConfig.Config",
  shm_size: ["ShmSize", megabytes],
  cpus: ["NanoCpus", processors],
  cpu_period: "CpuPeriod",
  cpu_quota: "CpuQuota",
  sysctls: "Sysctls",
  storage_opts: "StorageOpt",
  ulimit: ["Ulimits", each(shape({ name: "Name", soft: "Soft", hard: "Hard" }))],
  devices: [
    "Devices",
    each(shape({ host_path: "PathOnHost", container_path: "PathInContainer", permissions: "CgroupPermissions" })),
  ],
  device_requests: ["DeviceRequests", each(deviceRequest)],
  device_read_bps: ["BlkioDeviceReadBps", throttles],
  device_read_iops: ["BlkioDeviceReadIOps", throttles],
  device_write_bps: ["BlkioDeviceWriteBps", throttles],
  device_write_iops: ["BlkioDeviceWriteIOps", throttles],
});

function storage({ volumes }: Container) {
  const [binds, from, anonymous]: string[][] = [[], [], []];
  for (const { from_container, container_path, host_path, volume_name, read_only, selinux_relabel } of volumes) {
    const source = host_path || volume_name;
    const modes = [read_only ? "ro" : "rw", selinux_relabel].filter(Boolean).join();
    if (!from_container === !container_path) {
      failCall("Invalid volumes block", "Each needs either container_path or from_container, and not both.", [
        "volumes",
      ]);
    }
    if (from_container) from.push(read_only ? `${from_container}:ro` : from_container);
    else if (source) binds.push(`${source}:${container_path}:${modes}`);
    else anonymous.push(container_path!);
  }
  return { binds, from, anonymous };
}

const keysOnly = (keys: readonly string[]): Record<string, object> => Object.fromEntries(keys.map((key) => [key, {}]));

/** Before API 1.54 a connect drops a MAC address. A create keeps it, and takes several networks from 1.44 on. */
export const joinsAtCreation = (networks: Container["networks_advanced"]): boolean =>
  networks.some((network) => network.mac_address);

const endpoints = (container: Container): object =>
  Object.fromEntries(networksOf(container).map((network) => [network.name, endpointWire.write(network)]));

export function createRequest(container: Container): ContainerCreateOptions {
  const { binds, from, anonymous } = storage(container);
  const bindings: Record<string, object[]> = {};
  for (const port of container.ports) {
    (bindings[portKey(port)] ??= []).push({ HostIp: port.ip, HostPort: port.external ? String(port.external) : "" });
  }
  const devices = container.devices.map((device) => ({
    ...device,
    container_path: device.container_path || device.host_path,
  }));
  const device_requests = deviceRequestsOf(container);
  return {
    name: container.name,
    platform: container.platform ?? "",
    ...(configWire.write(container as never) as object),
    Image: container.image,
    ExposedPorts: keysOnly(container.ports.map(portKey)),
    Volumes: keysOnly(anonymous),
    ...(joinsAtCreation(container.networks_advanced) && {
      NetworkingConfig: { EndpointsConfig: endpoints(container) },
    }),
    HostConfig: {
      ...limits(container),
      ...(hostWire.write({ ...container, devices, device_requests } as never) as object),
      Binds: binds,
      VolumesFrom: from,
      PortBindings: bindings,
      CapAdd: container.capabilities[0]?.add,
      CapDrop: container.capabilities[0]?.drop,
    },
  } as ContainerCreateOptions;
}

/** Arguments that an older engine would silently drop, with the API version and the release that brought each. */
const newerArguments: readonly (readonly [string, number, number, (container: Container) => boolean])[] = [
  ["start_interval", 44, 25, ({ healthcheck }) => healthcheck.some((check) => parseDuration(check.start_interval) > 0)],
  ["mac_address", 44, 25, ({ networks_advanced }) => networks_advanced.some((network) => network.mac_address)],
  ["subpath", 45, 26, ({ mounts }) => mounts.some((mount) => mount.volume_options[0]?.subpath)],
  ["gw_priority", 48, 28, ({ networks_advanced }) => networks_advanced.some((network) => network.gw_priority)],
];

export async function requireEngineSupport(docker: DockerClient, container: Container): Promise<void> {
  const engine = await docker.engine();
  for (const [name, api, release, isUsed] of newerArguments) {
    if (engine.api >= api || !isUsed(container)) continue;
    failCall(
      "The engine is too old for an argument",
      `${name} needs Docker Engine ${release}, and ${docker.endpoint.host} runs ${engine.version}. Remove it, or upgrade the engine.`,
    );
  }
}
