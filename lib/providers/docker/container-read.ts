import type { ContainerInspectInfo } from "dockerode";
import { megabyte, portKey } from "./container-request";
import type { Container } from "./container-schema";

const asList = (words: string | string[] | null | undefined): string[] => [words ?? []].flat();

/** Each block's port on the host. Docker may have picked it, and picks again at every start. */
function publishedPorts({ ports }: Container, info: ContainerInspectInfo): Container["ports"] {
  const taken = new Set<object>();
  return ports.map((port) => {
    const free = (info.NetworkSettings.Ports?.[portKey(port)] ?? []).filter(
      (binding) => binding.HostIp === port.ip && !taken.has(binding),
    );
    const binding = free.find(({ HostPort }) => Number(HostPort) === port.external) ?? free[0];
    if (!binding) return port;
    taken.add(binding);
    return { ...port, external: Number(binding.HostPort) };
  });
}

/** What can differ on a container that exists, and what the configuration left to the image or the engine. */
export function observe(prior: Container, info: ContainerInspectInfo): Partial<Container> {
  const { Config: config, HostConfig: host, State: state } = info;
  const networks = Object.entries(info.NetworkSettings.Networks ?? {});
  const isConnected = ({ name }: { name: string }): boolean =>
    networks.some(([joined, { NetworkID }]) => joined === name || NetworkID?.startsWith(name));
  const [memory, swap] = [host.Memory ?? 0, host.MemorySwap ?? 0];
  // Unasked, Docker sets the swap limit to twice the memory, or to -1 where the kernel cannot limit swap.
  const hasDefaultSwap = swap === 2 * memory || swap < 0;
  const extra = config as { StopSignal?: string; StopTimeout?: number };

  return {
    name: info.Name.slice(1),
    must_run: prior.must_run && (state.Running || !prior.start),
    exit_code: state.Running ? undefined : state.ExitCode,
    restart: host.RestartPolicy?.Name || "no",
    max_retry_count: host.RestartPolicy?.MaximumRetryCount,
    memory: Math.round(memory / megabyte),
    memory_reservation: Math.round((host.MemoryReservation ?? 0) / megabyte),
    memory_swap: hasDefaultSwap ? prior.memory_swap : Math.round(swap / megabyte),
    cpu_shares: host.CpuShares,
    cpu_set: host.CpusetCpus,
    ports: publishedPorts(prior, info),
    networks_advanced: prior.networks_advanced.filter(isConnected),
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

    command: prior.command ?? asList(config.Cmd),
    entrypoint: prior.entrypoint ?? asList(config.Entrypoint),
    env: prior.env ?? [],
    labels: prior.labels,
    healthcheck: prior.healthcheck,
    hostname: prior.hostname ?? config.Hostname,
    init: prior.init ?? host.Init ?? false,
    ipc_mode: prior.ipc_mode ?? host.IpcMode,
    log_driver: prior.log_driver ?? host.LogConfig?.Type,
    platform: prior.platform ?? info.Platform,
    runtime: prior.runtime ?? host.Runtime,
    security_opts: prior.security_opts ?? host.SecurityOpt ?? [],
    shm_size: prior.shm_size ?? Math.round((host.ShmSize ?? 0) / megabyte),
    stop_signal: prior.stop_signal ?? extra.StopSignal ?? "",
    stop_timeout: prior.stop_timeout ?? extra.StopTimeout ?? 0,
  };
}
