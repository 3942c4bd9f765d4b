import type { ContainerCreateOptions, EndpointSettings, HostConfig, MountSettings } from "dockerode";
import { parseDuration } from "@/lib/providers/duration";
import { refuse } from "@/lib/providers/validation";
import type { Container } from "./container-schema";
import { labelsToDocker } from "./shared";

export const megabyte = 2 ** 20;

export const portKey = ({ internal, protocol }: Container["ports"][number]): string =>
  `${internal}/${protocol.toLowerCase()}`;

/** The settings that Docker can also change on a live container. */
export function limits({ restart, max_retry_count, memory = 0, memory_swap = 0, ...container }: Container): HostConfig {
  return {
    RestartPolicy: { Name: restart, MaximumRetryCount: max_retry_count ?? 0 },
    Memory: memory * megabyte,
    // Docker's own default is twice the memory, but it applies that only at creation.
    MemorySwap: memory_swap < 0 ? -1 : (memory_swap || 2 * memory) * megabyte,
    MemoryReservation: container.memory_reservation * megabyte,
    CpuShares: container.cpu_shares,
    CpusetCpus: container.cpu_set,
  };
}

export function endpoint(network: Container["networks_advanced"][number]): EndpointSettings {
  const options = network.driver_opts?.map((option) => option.split(/=(.*)/s, 2));
  return {
    Aliases: network.aliases,
    MacAddress: network.mac_address,
    DriverOpts: options && Object.fromEntries(options),
    IPAMConfig: {
      IPv4Address: network.ipv4_address,
      IPv6Address: network.ipv6_address,
      LinkLocalIPs: network.link_local_ips,
    },
    ...{ GwPriority: network.gw_priority },
  };
}

function mount({
  bind_options: [bind],
  volume_options: [volume],
  tmpfs_options: [tmpfs],
  ...own
}: Container["mounts"][number]) {
  return {
    Type: own.type,
    Target: own.target,
    Source: own.source,
    ReadOnly: own.read_only,
    BindOptions: bind && { Propagation: bind.propagation },
    TmpfsOptions: tmpfs && { SizeBytes: tmpfs.size_bytes, Mode: tmpfs.mode },
    VolumeOptions: volume && {
      NoCopy: volume.no_copy,
      Labels: labelsToDocker(volume.labels),
      Subpath: volume.subpath || undefined,
      DriverConfig: volume.driver_name ? { Name: volume.driver_name, Options: volume.driver_options } : undefined,
    },
  } as MountSettings;
}

function storage({ volumes }: Container) {
  const [binds, from, anonymous]: string[][] = [[], [], []];
  for (const { from_container, container_path, host_path, volume_name, read_only, selinux_relabel } of volumes) {
    const source = host_path || volume_name;
    const modes = [read_only ? "ro" : "rw", selinux_relabel].filter(Boolean).join();
    if (!from_container === !container_path) {
      refuse("Invalid volumes block", "Each needs either container_path or from_container, and not both.", ["volumes"]);
    }
    if (from_container) from.push(read_only ? `${from_container}:ro` : from_container);
    else if (source) binds.push(`${source}:${container_path}:${modes}`);
    else anonymous.push(container_path!);
  }
  return { binds, from, anonymous };
}

const keysOnly = (keys: readonly string[]): Record<string, object> => Object.fromEntries(keys.map((key) => [key, {}]));
const throttles = (devices: Container["device_read_bps"]) =>
  devices.map(({ path, rate }) => ({ Path: path, Rate: rate }));

function hostConfig(container: Container): HostConfig {
  const bindings: Record<string, object[]> = {};
  for (const port of container.ports) {
    (bindings[portKey(port)] ??= []).push({ HostIp: port.ip, HostPort: port.external ? String(port.external) : "" });
  }
  const requests = container.device_requests.map((request) => ({
    Driver: request.driver,
    Count: request.count,
    DeviceIDs: request.device_ids,
    Capabilities: request.capabilities && [request.capabilities],
    Options: request.options,
  }));
  return {
    ...limits(container),
    AutoRemove: container.rm,
    Binds: storage(container).binds,
    VolumesFrom: storage(container).from,
    Mounts: container.mounts.map(mount),
    Tmpfs: container.tmpfs,
    PortBindings: bindings,
    PublishAllPorts: container.publish_all_ports,
    NetworkMode: container.network_mode,
    ExtraHosts: container.host.map(({ host, ip }) => `${host}:${ip}`),
    Dns: container.dns,
    DnsOptions: container.dns_opts,
    DnsSearch: container.dns_search,
    CapAdd: container.capabilities[0]?.add,
    CapDrop: container.capabilities[0]?.drop,
    Privileged: container.privileged,
    ReadonlyRootfs: container.read_only,
    SecurityOpt: container.security_opts,
    GroupAdd: container.group_add,
    Init: container.init,
    IpcMode: container.ipc_mode,
    PidMode: container.pid_mode,
    UsernsMode: container.userns_mode,
    CgroupParent: container.cgroup_parent,
    ...{ CgroupnsMode: container.cgroupns_mode },
    Runtime: container.runtime,
    LogConfig: { Type: container.log_driver ?? "", Config: container.log_opts ?? {} },
    ShmSize: (container.shm_size ?? 0) * megabyte,
    NanoCpus: Math.round(Number(container.cpus ?? 0) * 1e9),
    CpuPeriod: container.cpu_period,
    CpuQuota: container.cpu_quota,
    Sysctls: container.sysctls,
    StorageOpt: container.storage_opts,
    Ulimits: container.ulimit.map(({ name, soft, hard }) => ({ Name: name, Soft: soft, Hard: hard })),
    Devices: container.devices.map(({ host_path, container_path, permissions }) => ({
      PathOnHost: host_path,
      PathInContainer: container_path || host_path,
      CgroupPermissions: permissions,
    })),
    DeviceRequests: container.gpus ? [{ Count: -1, Capabilities: [["gpu"]] }] : requests,
    BlkioDeviceReadBps: throttles(container.device_read_bps),
    BlkioDeviceReadIOps: throttles(container.device_read_iops),
    BlkioDeviceWriteBps: throttles(container.device_write_bps),
    BlkioDeviceWriteIOps: throttles(container.device_write_iops),
  };
}

export function createRequest(container: Container): ContainerCreateOptions {
  const [check] = container.healthcheck;
  return {
    name: container.name,
    platform: container.platform,
    Image: container.image,
    Cmd: container.command,
    Entrypoint: container.entrypoint?.length ? container.entrypoint : undefined,
    Env: container.env,
    Hostname: container.hostname,
    Domainname: container.domainname,
    User: container.user,
    WorkingDir: container.working_dir,
    Tty: container.tty,
    OpenStdin: container.stdin_open,
    StopSignal: container.stop_signal,
    StopTimeout: container.stop_timeout || undefined,
    Labels: labelsToDocker(container.labels),
    ExposedPorts: keysOnly(container.ports.map(portKey)),
    Volumes: keysOnly(storage(container).anonymous),
    Healthcheck: check && {
      Test: check.test,
      Interval: parseDuration(check.interval),
      Timeout: parseDuration(check.timeout),
      StartPeriod: parseDuration(check.start_period),
      StartInterval: parseDuration(check.start_interval),
      Retries: check.retries,
    },
    HostConfig: hostConfig(container),
  };
}
