// Paths in what the engine's inspect calls return.

const under = (parent: string, names: string): string[] => names.split(" ").map((name) => `${parent}.${name}`);

/** What a configuration holds by other means than a wire, what is no setting, and what has a check of its own. */
export const NO_LOSS: ReadonlySet<string> = new Set([
  ...under("Config", "Image Volumes ExposedPorts"),
  // The image's.
  ...under("Config", "ArgsEscaped OnBuild Shell"),
  // These are about the terminal that started the container.
  ...under("Config", "AttachStdin AttachStdout AttachStderr StdinOnce"),
  ...under("HostConfig", "ConsoleSize ContainerIDFile"),
  ...under("HostConfig", "Binds VolumesFrom PortBindings CapAdd CapDrop"),
  ...under("HostConfig", "MaskedPaths ReadonlyPaths PidsLimit MemorySwappiness Isolation"),
  ...under("Network", "Name Driver Options Labels IPAM Internal Attachable Ingress EnableIPv4 EnableIPv6"),
  ...under("Network", "Id Created Scope Containers Peers Services Status"),
  ...under("Volume", "Name Driver Options Labels Mountpoint CreatedAt Scope Status UsageData"),
]);

const FLAGS: Readonly<Record<string, string>> = {
  "Config.Entrypoint": '--entrypoint ""',
  "Config.Env": "--env that unsets one of the image's variables",
  "Config.ExposedPorts": "--expose",
  "Config.MacAddress": "--mac-address",
  "Config.StopTimeout": "--stop-timeout 0",
  "Endpoint.DriverOpts": "--network's driver-opt",
  "Endpoint.GwPriority": "--network's gw-priority",
  "Endpoint.IPAMConfig": "--link-local-ip",
  "Endpoint.Links": "--link",
  "HostConfig.Annotations": "--annotation",
  "HostConfig.Binds": "--volume's propagation or nocopy beside an SELinux label",
  "HostConfig.BlkioWeight": "--blkio-weight",
  "HostConfig.BlkioWeightDevice": "--blkio-weight-device",
  "HostConfig.CpuCount": "--cpu-count",
  "HostConfig.CpuPercent": "--cpu-percent",
  "HostConfig.CpuRealtimePeriod": "--cpu-rt-period",
  "HostConfig.CpuRealtimeRuntime": "--cpu-rt-runtime",
  "HostConfig.CpusetMems": "--cpuset-mems",
  "HostConfig.DeviceCgroupRules": "--device-cgroup-rule",
  "HostConfig.IOMaximumBandwidth": "--io-maxbandwidth",
  "HostConfig.IOMaximumIOps": "--io-maxiops",
  "HostConfig.Isolation": "--isolation",
  "HostConfig.KernelMemory": "--kernel-memory",
  "HostConfig.Links": "--link",
  "HostConfig.MaskedPaths": "--security-opt systempaths=unconfined",
  "HostConfig.Memory": "the part of --memory that is no whole megabyte",
  "HostConfig.MemoryReservation": "the part of --memory-reservation that is no whole megabyte",
  "HostConfig.MemorySwap": "the part of --memory-swap that is no whole megabyte",
  "HostConfig.MemorySwappiness": "--memory-swappiness",
  "HostConfig.Mounts.BindOptions.NonRecursive": "--mount's bind-recursive",
  "HostConfig.Mounts.BindOptions.ReadOnlyForceRecursive": "--mount's bind-recursive",
  "HostConfig.Mounts.BindOptions.ReadOnlyNonRecursive": "--mount's bind-recursive",
  "HostConfig.Mounts.Consistency": "--mount's consistency",
  "HostConfig.OomKillDisable": "--oom-kill-disable",
  "HostConfig.OomScoreAdj": "--oom-score-adj",
  "HostConfig.PidsLimit": "--pids-limit",
  "HostConfig.PortBindings": "--publish from a range of the host's ports",
  "HostConfig.ShmSize": "the part of --shm-size that is no whole megabyte",
  "HostConfig.UTSMode": "--uts",
  "HostConfig.VolumeDriver": "--volume-driver",
  "Network.ConfigFrom": "--config-from",
  "Network.ConfigOnly": "--config-only",
  "Network.EnableIPv4": "--ipv4=false",
  "Network.Scope": "--scope",
  "Volume.ClusterVolume": "the settings of a cluster volume",
};

export const flagOf = (path: string): string => FLAGS[path] ?? path;
