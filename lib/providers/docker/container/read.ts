import type { ContainerInspectInfo, ImageInspectInfo } from "dockerode";
import { publishedPorts } from "./ports";
import { configWire, endpointWire, hostWire, limitsWire } from "./request";
import type { Container } from "./schema";

type Network = Container["networks_advanced"][number];

export const readConfig = (config: object | undefined): Container => configWire.read(config as never) as Container;

/** The networks that the container has joined. Being on the one that `network_mode` names needs no block. */
function joinedNetworks(prior: readonly Network[], info: ContainerInspectInfo): Network[] {
  const mode = info.HostConfig.NetworkMode === "default" ? "bridge" : info.HostConfig.NetworkMode!;
  const joined = info.NetworkSettings.Networks ?? {};
  return Object.entries(joined).flatMap(([name, settings]) => {
    const isNamed = (given: string): boolean =>
      Object.hasOwn(joined, given) ? given === name : settings.NetworkID?.startsWith(given);
    const { aliases: all = [], ...actual } = endpointWire.read(settings as never) as Network;
    const known = prior.find((network) => isNamed(network.name));
    // Docker adds aliases and a MAC address of its own.
    const automatic = [info.Id.slice(0, 12), info.Config.Hostname, info.Name.slice(1)];
    const aliases = all.filter((alias) => known?.aliases?.includes(alias) || !automatic.includes(alias));
    if (known)
      return {
        ...known,
        aliases,
        ipv4_address: actual.ipv4_address,
        ipv6_address: actual.ipv6_address && known.ipv6_address,
      };
    const isPlain = aliases.length === 0 && !actual.ipv4_address && !actual.ipv6_address;
    return isNamed(mode) && isPlain ? [] : { ...actual, name, aliases, mac_address: undefined };
  });
}

/** What can differ on a container that exists, and what the configuration left to the image or the engine. */
export function observe(prior: Container, info: ContainerInspectInfo): Partial<Container> {
  const state = info.State;
  const config = readConfig(info.Config);
  const host = hostWire.read(info.HostConfig as never) as Container;
  const limits = limitsWire.read(info.HostConfig as never) as Container;
  const networks = Object.entries(info.NetworkSettings.Networks ?? {});
  // Unasked, Docker sets the swap limit to twice the memory; it reports -1 where the kernel cannot limit swap.
  const hasOwnSwap = limits.memory_swap! >= 0 && (prior.memory_swap || limits.memory_swap !== 2 * limits.memory!);
  const isCutOff =
    networks.length === 0 && prior.networks_advanced.length === 0 && !/^container:/.test(prior.network_mode);

  return {
    ...limits,
    name: info.Name.slice(1),
    must_run: prior.must_run && ((state.Running && !state.Paused) || !prior.start),
    exit_code: state.Running ? undefined : state.ExitCode,
    restart: limits.restart || "no",
    memory_swap: hasOwnSwap ? limits.memory_swap : prior.memory_swap,
    cpus: host.cpus,
    cpu_period: host.cpu_period,
    cpu_quota: host.cpu_quota,
    ports: publishedPorts(prior.ports, info),
    network_mode: isCutOff ? "none" : prior.network_mode === "none" ? host.network_mode : prior.network_mode,
    networks_advanced: joinedNetworks(prior.networks_advanced, info),
    bridge: (info.NetworkSettings as { Bridge?: string }).Bridge ?? "",
    network_data: networks.map(([name, network]) => ({
      network_name: name,
      ip_address: network.IPAddress,
      ip_prefix_length: network.IPPrefixLen,
      gateway: network.Gateway,
      global_ipv6_address: network.GlobalIPv6Address,
      global_ipv6_prefix_length: network.GlobalIPv6PrefixLen,
      ipv6_gateway: network.IPv6Gateway,
      mac_address: network.MacAddress,
    })),

    env: prior.env ?? [],
    labels: prior.labels,
    healthcheck: prior.healthcheck.length > 0 ? prior.healthcheck : config.healthcheck,
    command: prior.command ?? config.command,
    entrypoint: prior.entrypoint ?? config.entrypoint,
    hostname: prior.hostname ?? config.hostname,
    user: prior.user || config.user || undefined,
    working_dir: prior.working_dir || config.working_dir || undefined,
    stop_signal: prior.stop_signal ?? config.stop_signal,
    stop_timeout: prior.stop_timeout ?? config.stop_timeout,
    init: prior.init ?? host.init,
    ipc_mode: prior.ipc_mode ?? host.ipc_mode,
    log_driver: prior.log_driver ?? host.log_driver,
    platform: prior.platform ?? info.Platform,
    runtime: prior.runtime ?? host.runtime,
    security_opts: prior.security_opts ?? host.security_opts,
    shm_size: prior.shm_size ?? host.shm_size,
  };
}

function volumesOf({ Config, HostConfig }: ContainerInspectInfo, image?: ImageInspectInfo): Container["volumes"] {
  const bound = (HostConfig.Binds ?? []).map((bind) => {
    const [, drive = "", rest] = /^([a-z]:(?=[\\/][^:]*:\/))?(.*)$/is.exec(bind)!;
    const [source, container_path, options = ""] = rest.split(":");
    const modes = options.split(",");
    return {
      [drive || source.startsWith("/") ? "host_path" : "volume_name"]: drive + source,
      container_path,
      read_only: modes.includes("ro"),
      selinux_relabel: modes.find((mode) => /^z$/i.test(mode)),
    };
  });
  const borrowed = (HostConfig.VolumesFrom ?? []).map((entry: string) => ({
    from_container: entry.split(":")[0],
    read_only: entry.endsWith(":ro"),
  }));
  const anonymous = Object.keys(Config.Volumes ?? {})
    .filter((path) => !image?.Config?.Volumes?.[path] && !bound.some(({ container_path }) => container_path === path))
    .map((container_path) => ({ container_path }));
  return [...bound, ...borrowed, ...anonymous];
}

/** The arguments that would make this container, less the variables, labels and volumes that its image brings. */
export function describe(info: ContainerInspectInfo, image: ImageInspectInfo | undefined): Partial<Container> {
  const [config, inherited] = [readConfig(info.Config), readConfig(image?.Config)];
  const host = hostWire.read(info.HostConfig as never) as Container;
  const { CapAdd: add, CapDrop: drop } = info.HostConfig;
  const hasAllGpus = host.device_requests.some(
    ({ count, capabilities }) => count === -1 && capabilities?.join() === "gpu",
  );
  return {
    ...config,
    ...host,
    ...(hasAllGpus && { gpus: "all", device_requests: [] }),
    id: info.Id,
    image: info.Config.Image,
    env: config.env!.filter((entry) => !inherited.env!.includes(entry)),
    labels: config.labels.filter(
      (own) => !inherited.labels.some(({ label, value }) => label === own.label && value === own.value),
    ),
    capabilities: add?.length || drop?.length ? [{ add, drop }] : [],
    memory_swap: info.HostConfig.MemorySwap === -1 ? -1 : undefined,
    volumes: volumesOf(info, image),
  };
}
