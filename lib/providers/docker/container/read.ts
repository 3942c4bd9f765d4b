import type { ContainerInspectInfo, ImageInspectInfo } from "dockerode";
import { formatGpus } from "./gpus";
import { publishedPorts } from "./ports";
import { configWire, endpointWire, hostWire, limitsWire } from "./request";
import type { Container } from "./schema";

type Network = Container["networks_advanced"][number];

export const readConfig = (config: object | undefined): Container => configWire.read(config as never) as Container;

/** Release 0.1.0 and Terraform recorded a MAC address that Docker had dropped. Only API 1.44, which brought `DNSNames`, can set one. */
const hasOtherMac = ({ mac_address }: Network, settings: Readonly<{ MacAddress?: string }>): boolean =>
  !!mac_address &&
  !!settings.MacAddress &&
  "DNSNames" in settings &&
  settings.MacAddress !== mac_address.toLowerCase().replaceAll("-", ":");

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
        mac_address: hasOtherMac(known, settings) ? actual.mac_address : known.mac_address,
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

/** A bind whose options a `volumes` block cannot express goes in `mounts`. */
function storageOf(
  { Config, HostConfig }: ContainerInspectInfo,
  image?: ImageInspectInfo,
): Pick<Container, "volumes" | "mounts"> {
  const bound: Container["volumes"] = [];
  const mounts: Container["mounts"] = [];
  for (const bind of HostConfig.Binds ?? []) {
    const [, drive = "", rest] = /^([a-z]:(?=[\\/][^:]*:\/))?(.*)$/is.exec(bind)!;
    const [path, target, options = ""] = rest.split(":");
    const [source, modes] = [drive + path, options.split(",")];
    const [isPath, read_only] = [!!drive || path.startsWith("/"), modes.includes("ro")];
    const selinux_relabel = modes.find((mode) => /^z$/i.test(mode));
    const propagation = modes.find((mode) => /^(private|r?shared|r?slave)$/.test(mode));
    if (selinux_relabel || !(propagation || modes.includes("nocopy"))) {
      bound.push({
        [isPath ? "host_path" : "volume_name"]: source,
        container_path: target,
        read_only,
        selinux_relabel,
      });
    } else {
      const bind_options = isPath ? [{ propagation }] : [];
      const volume_options = isPath ? [] : [{ no_copy: true, labels: [] }];
      mounts.push({
        type: isPath ? "bind" : "volume",
        source,
        target,
        read_only,
        bind_options,
        volume_options,
        tmpfs_options: [],
      });
    }
  }
  const taken = [...bound.map(({ container_path }) => container_path), ...mounts.map(({ target }) => target)];
  const borrowed = (HostConfig.VolumesFrom ?? []).map((entry: string) => ({
    from_container: entry.split(":")[0],
    read_only: entry.endsWith(":ro"),
  }));
  const anonymous = Object.keys(Config.Volumes ?? {})
    .filter((path) => !image?.Config?.Volumes?.[path] && !taken.includes(path))
    .map((container_path) => ({ container_path }));
  return { volumes: [...bound, ...borrowed, ...anonymous], mounts };
}

/** The arguments that would make this container, less the variables, labels and volumes that its image brings. */
export function describe(info: ContainerInspectInfo, image: ImageInspectInfo | undefined): Partial<Container> {
  const [config, inherited] = [readConfig(info.Config), readConfig(image?.Config)];
  const host = hostWire.read(info.HostConfig as never) as Container;
  const { CapAdd: add, CapDrop: drop } = info.HostConfig;
  const gpus = formatGpus(host.device_requests);
  const { volumes, mounts } = storageOf(info, image);
  const joined = Object.keys(info.NetworkSettings.Networks ?? {});
  return {
    ...config,
    ...host,
    ...(gpus && { gpus, device_requests: [] }),
    id: info.Id,
    image: info.Config.Image,
    env: config.env!.filter((entry) => !inherited.env!.includes(entry)),
    labels: config.labels.filter(
      (own) => !inherited.labels.some(({ label, value }) => label === own.label && value === own.value),
    ),
    capabilities: add?.length || drop?.length ? [{ add, drop }] : [],
    memory_swap: info.HostConfig.MemorySwap === -1 ? -1 : undefined,
    volumes,
    mounts: [...host.mounts, ...mounts],
    // A read finds the other blocks. Beside them, the default bridge needs one too.
    networks_advanced: joined.length > 1 && joined.includes("bridge") ? [{ name: "bridge" }] : [],
  };
}
