import { healthcheckWire, mountsWire } from "@/lib/providers/docker/common-blocks";
import { assignments, each, labels, nanoseconds, once, orElse, shape, type Wire } from "@/lib/providers/docker/wire";

const file = {
  file_name: "File.Name",
  file_uid: "File.UID",
  file_gid: "File.GID",
  file_mode: "File.Mode",
};

/** A line of a hosts file. */
const hostsLine: Wire = {
  write: ({ host, ip }: { host: string; ip: string }) => `${ip} ${host}`,
  read: (line: string) => /^(?<ip>\S*)\s*(?<host>.*)$/.exec(line)?.groups,
};

const privileges = shape({
  credential_spec: ["CredentialSpec", once(shape({ file: "File", registry: "Registry" }))],
  se_linux_context: [
    "SELinuxContext",
    once(shape({ disable: "Disable", user: "User", role: "Role", type: "Type", level: "Level" })),
  ],
});

const containerSpec = shape({
  image: "Image",
  command: "Command",
  args: "Args",
  hostname: "Hostname",
  env: ["Env", { write: assignments.read, read: orElse([], { ...assignments, read: assignments.write }).read }],
  dir: "Dir",
  user: "User",
  groups: "Groups",
  read_only: "ReadOnly",
  init: "Init",
  isolation: "Isolation",
  stop_signal: "StopSignal",
  stop_grace_period: ["StopGracePeriod", nanoseconds],
  sysctl: "Sysctls",
  cap_add: "CapabilityAdd",
  cap_drop: "CapabilityDrop",
  labels: ["Labels", labels],
  mounts: ["Mounts", mountsWire],
  healthcheck: ["Healthcheck", healthcheckWire],
  hosts: ["Hosts", each(hostsLine)],
  dns_config: ["DNSConfig", once(shape({ nameservers: "Nameservers", search: "Search", options: "Options" }))],
  secrets: ["Secrets", each(shape({ secret_id: "SecretID", secret_name: "SecretName", ...file }))],
  configs: ["Configs", each(shape({ config_id: "ConfigID", config_name: "ConfigName", ...file }))],
  privileges: ["Privileges", once(privileges)],
});

type Generic = Partial<Record<"NamedResourceSpec" | "DiscreteResourceSpec", { Kind: string; Value: string | number }>>;

const genericResources: Wire = {
  write: ({
    named_resources_spec = [],
    discrete_resources_spec = [],
  }: Record<string, string[] | undefined>): Generic[] => [
    ...named_resources_spec
      .map((entry) => entry.split("="))
      .map(([Kind, Value]) => ({ NamedResourceSpec: { Kind, Value } })),
    ...discrete_resources_spec
      .map((entry) => entry.split("="))
      .map(([Kind, count]) => ({ DiscreteResourceSpec: { Kind, Value: Number(count) } })),
  ],
  read(all: Generic[]) {
    const listed = (kind: keyof Generic): string[] =>
      all.flatMap(({ [kind]: spec }) => (spec ? `${spec.Kind}=${spec.Value}` : []));
    return {
      named_resources_spec: listed("NamedResourceSpec"),
      discrete_resources_spec: listed("DiscreteResourceSpec"),
    };
  },
};

const quota = { nano_cpus: "NanoCPUs", memory_bytes: "MemoryBytes" };

const resources = shape({
  limits: ["Limits", once(shape(quota))],
  reservation: [
    "Reservations",
    once(shape({ ...quota, generic_resources: ["GenericResources", once(genericResources)] })),
  ],
});

const restartPolicy = shape({
  condition: ["Condition", orElse("any")],
  delay: ["Delay", nanoseconds],
  max_attempts: "MaxAttempts",
  window: ["Window", nanoseconds],
});

const spread: Wire = {
  write: (SpreadDescriptor: string) => ({ Spread: { SpreadDescriptor } }),
  read: ({ Spread }: { Spread: { SpreadDescriptor: string } }) => Spread.SpreadDescriptor,
};

const placement = shape({
  constraints: "Constraints",
  prefs: ["Preferences", each(spread)],
  max_replicas: "MaxReplicas",
  platforms: ["Platforms", each(shape({ architecture: "Architecture", os: "OS" }))],
});

const taskSpec = shape({
  container_spec: ["ContainerSpec", once(containerSpec)],
  resources: ["Resources", once(resources)],
  restart_policy: ["RestartPolicy", orElse({}, once(restartPolicy))],
  placement: ["Placement", once(placement)],
  force_update: ["ForceUpdate", orElse(0)],
  runtime: ["Runtime", orElse("container")],
  networks_advanced: [
    "Networks",
    each(shape({ id: "Target", aliases: "Aliases", driver_opts: ["DriverOpts", assignments] })),
  ],
  log_driver: ["LogDriver", once(shape({ name: "Name", options: "Options" }))],
});

const rollout = shape({
  parallelism: "Parallelism",
  delay: ["Delay", orElse(0, nanoseconds)],
  failure_action: "FailureAction",
  monitor: ["Monitor", orElse(0, nanoseconds)],
  max_failure_ratio: ["MaxFailureRatio", orElse(0, { write: Number, read: String })],
  order: "Order",
});

const mode: Wire = {
  write: ({ global, replicated: [scale] }: { global: boolean; replicated: { replicas: number }[] }) =>
    global ? { Global: {} } : { Replicated: { Replicas: scale?.replicas ?? 1 } },
  read: ({ Global, Replicated }: { Global?: object; Replicated?: { Replicas: number } }) => ({
    global: !!Global,
    replicated: Replicated ? [{ replicas: Replicated.Replicas }] : [],
  }),
};

const port = shape({
  name: "Name",
  protocol: "Protocol",
  target_port: "TargetPort",
  published_port: "PublishedPort",
  publish_mode: "PublishMode",
});

export const serviceWire = shape({
  name: "Name",
  labels: ["Labels", labels],
  task_spec: ["TaskTemplate", once(taskSpec)],
  mode: ["Mode", once(mode)],
  update_config: ["UpdateConfig", once(rollout)],
  rollback_config: ["RollbackConfig", once(rollout)],
  endpoint_spec: [
    "EndpointSpec",
    orElse({}, once(shape({ mode: ["Mode", orElse("vip")], ports: ["Ports", each(port)] }))),
  ],
});
