import { healthcheckFields, mountsBlock } from "@/lib/providers/docker/common-blocks";
import {
  amount,
  duration,
  flag,
  mayBeSecret,
  off,
  on,
  single,
  text,
  textMap,
  textSet,
  tidyPath,
  timeoutsBlock,
  workloadLabelsBlock,
} from "@/lib/providers/docker/shared";
import { type Attributes, computed, optional, optionalComputed, replacing, required } from "@/lib/providers/sdk/fields";
import { atLeast, matching, oneOf } from "@/lib/providers/sdk/validation";
import { t, type Type } from "@/lib/values/type";
import { validateGpus } from "./gpus";
import { signalNumber } from "./signals";

/** Unset, it comes from the image or the engine. */
const inherited = <const Of extends Type>(type: Of) =>
  ({ ...optionalComputed(type), resetsWhenRemoved: true }) as const;

/** The same, for what a plan for a new container shows as null. */
const filledIn = { filledIn: true, resetsWhenRemoved: true } as const;

const capabilityNames = (names: string[]): string =>
  names
    .map((name) => name.toUpperCase().replace(/^CAP_/, ""))
    .sort()
    .join();
const capabilities = {
  ...textSet,
  equivalent: (prior: string[], next: string[]) => capabilityNames(prior) === capabilityNames(next),
};

type Device = Readonly<{ host_path: string; container_path?: string; permissions?: string }>;
const devicesKey = (devices: Device[]): string =>
  devices
    .map(({ host_path, container_path, permissions }) => [host_path, container_path || host_path, permissions || "rwm"])
    .sort()
    .join(" ");

/** Docker takes `:` for `=`, and `no-new-privileges` with or without `true`. */
const securityKey = (options: string[]): string =>
  JSON.stringify(
    options.map((option) => option.replace(/^([\w-]+):/, "$1=").replace(/^(no-new-privileges)=true$/, "$1")).sort(),
  );

const throttle = {
  nesting: "set",
  fields: { path: required(t.string), rate: { ...required(t.number), validate: atLeast(0) } },
} as const;

/** What Docker cannot change on a container that exists. */
const fixed = replacing({
  name: required(t.string),
  image: required(t.string),
  command: mayBeSecret(inherited(t.list(t.string))),
  entrypoint: mayBeSecret(inherited(t.list(t.string))),
  env: mayBeSecret(inherited(t.set(t.string))),
  hostname: inherited(t.string),
  init: inherited(t.bool),
  ipc_mode: inherited(t.string),
  log_driver: inherited(t.string),
  platform: inherited(t.string),
  runtime: inherited(t.string),
  security_opts: {
    ...inherited(t.set(t.string)),
    equivalent: (prior: string[], next: string[]) => securityKey(prior) === securityKey(next),
  },
  shm_size: { ...inherited(t.number), validate: atLeast(0) },
  stop_signal: {
    ...inherited(t.string),
    equivalent: (prior: string, next: string) => (signalNumber(prior) ?? prior) === (signalNumber(next) ?? next),
  },
  stop_timeout: inherited(t.number),
  cgroup_parent: text,
  cgroupns_mode: { ...text, ...filledIn },
  cpu_period: amount,
  cpu_quota: amount,
  cpus: {
    ...text,
    validate: matching(/^\d*\.?\d*$/, 'a number of processors such as "1.5"'),
    equivalent: (prior: string, next: string) => Number(prior) === Number(next),
  },
  dns: textSet,
  dns_opts: textSet,
  dns_search: textSet,
  domainname: text,
  gpus: { ...text, validate: validateGpus },
  group_add: textSet,
  log_opts: { ...textMap, ...filledIn },
  network_mode: {
    ...text,
    default: "bridge",
    equivalent: (prior: string, next: string) =>
      [prior, next].every((mode) => ["", "default", "bridge"].includes(mode)),
  },
  pid_mode: text,
  privileged: flag,
  publish_all_ports: flag,
  read_only: off,
  rm: off,
  stdin_open: off,
  storage_opts: textMap,
  sysctls: textMap,
  tmpfs: textMap,
  tty: off,
  user: { ...text, ...filledIn },
  userns_mode: text,
  working_dir: {
    ...text,
    ...filledIn,
    equivalent: (prior: string, next: string) => tidyPath(prior) === tidyPath(next),
  },
  capabilities: { nesting: "set", maxItems: 1, fields: { add: capabilities, drop: capabilities } },
  device_read_bps: throttle,
  device_read_iops: throttle,
  device_write_bps: throttle,
  device_write_iops: throttle,
  device_requests: {
    nesting: "set",
    conflictsWith: ["gpus"],
    fields: {
      driver: { ...text, default: "cdi" },
      count: optional(t.number),
      device_ids: textSet,
      capabilities: textSet,
      options: textMap,
    },
  },
  devices: {
    nesting: "set",
    equivalent: (prior: Device[], next: Device[]) => devicesKey(prior) === devicesKey(next),
    fields: {
      host_path: required(t.string),
      container_path: text,
      permissions: { ...text, default: "rwm" },
    },
  },
  healthcheck: {
    ...single({ ...healthcheckFields, start_interval: { ...duration, default: "0s" } }),
    computed: true,
    resetsWhenRemoved: true,
  },
  host: { nesting: "set", fields: { host: required(t.string), ip: required(t.string) } },
  labels: { ...workloadLabelsBlock, computed: true, resetsWhenRemoved: true },
  mounts: mountsBlock,
  networks_advanced: {
    nesting: "set",
    fields: {
      name: required(t.string),
      aliases: textSet,
      ipv4_address: text,
      ipv6_address: text,
      link_local_ips: textSet,
      mac_address: text,
      driver_opts: textSet,
      gw_priority: amount,
    },
  },
  ports: {
    nesting: "list",
    fields: replacing({
      internal: required(t.number),
      external: optionalComputed(t.number),
      ip: { ...text, default: "0.0.0.0" },
      protocol: { ...text, default: "tcp" },
    }),
  },
  ulimit: {
    ...filledIn,
    nesting: "set",
    fields: { name: required(t.string), soft: required(t.number), hard: required(t.number) },
  },
  upload: {
    nesting: "set",
    fields: {
      file: required(t.string),
      content: { ...text, conflictsWith: ["content_base64", "source"] },
      content_base64: {
        ...text,
        conflictsWith: ["source"],
        validate: matching(/^[A-Za-z0-9+/\r\n]*={0,2}\s*$/, "Base64"),
      },
      source: text,
      source_hash: text,
      executable: off,
      permissions: { ...text, validate: matching(/^0[0-7]{3}$/, 'an octal mode such as "0644"') },
    },
  },
  volumes: {
    nesting: "set",
    fields: {
      container_path: text,
      from_container: text,
      host_path: { ...text, validate: matching(/^($|\/|[a-zA-Z]:[\\/])/, "an absolute path; abspath() makes one") },
      volume_name: text,
      read_only: flag,
      selinux_relabel: { ...text, validate: oneOf("z", "Z") },
    },
  },
});

const networkData = t.object({
  gateway: t.string,
  global_ipv6_address: t.string,
  global_ipv6_prefix_length: t.number,
  ip_address: t.string,
  ip_prefix_length: t.number,
  ipv6_gateway: t.string,
  mac_address: t.string,
  network_name: t.string,
});

export const containerSchema = {
  ...fixed,

  // Docker changes these on a live container.
  restart: { ...text, default: "no", validate: oneOf("no", "on-failure", "always", "unless-stopped") },
  max_retry_count: amount,
  memory: amount,
  memory_reservation: { ...amount, default: 0 },
  memory_swap: { ...amount, validate: atLeast(-1) },
  cpu_shares: amount,
  cpu_set: { ...text, validate: matching(/^(\d+([,-]\d+)*)?$/, 'a list of processors such as "0-2,4"') },

  // These arguments steer the provider and never reach Docker.
  start: on,
  must_run: on,
  attach: off,
  logs: off,
  wait: off,
  wait_timeout: { ...amount, default: 60 },
  remove_volumes: on,
  destroy_grace_seconds: { ...amount, zeroCounts: true },
  container_read_refresh_timeout_milliseconds: { ...amount, default: 15000 },
  timeouts: timeoutsBlock,

  id: optionalComputed(t.string),
  bridge: computed(t.string),
  container_logs: { ...computed(t.string), concealed: true },
  exit_code: computed(t.number),
  network_data: { ...computed(t.list(networkData)), derivedFrom: ["networks_advanced", "network_mode"] },
} as const;

export type Container = Attributes<typeof containerSchema>;
