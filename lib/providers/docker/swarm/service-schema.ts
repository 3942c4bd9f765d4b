import { healthcheckFields, mountsBlock } from "@/lib/providers/docker/common-blocks";
import { fullName } from "@/lib/providers/docker/image/reference";
import {
  amount,
  duration,
  flag,
  mayBeSecret,
  off,
  single,
  text,
  textList,
  textMap,
  textSet,
  workloadLabelsBlock,
} from "@/lib/providers/docker/shared";
import { type Attributes, type Fields, optional, optionalComputed, required } from "@/lib/providers/sdk/fields";
import { matching, oneOf } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";

/** Whether a block holds nothing but zero values, and what Swarm or the reference puts there unasked. */
function isBlank(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return !value || value === "0s" || value === "any";
  return Object.entries(value).every(([name, inner]) => name === "platforms" || isBlank(inner));
}

/** A block that Swarm fills in if it is left out. */
const filled = <const Of extends Fields>(fields: Of) =>
  ({ ...single(fields), computed: true, isDefault: isBlank }) as const;
const blankUnlessSet = { filledIn: true, isDefault: isBlank } as const;
const remembered = { computed: true, resetsWhenRemoved: true } as const;

const choice = <const Default extends string>(usual: Default, ...others: string[]) =>
  ({ ...text, default: usual, validate: oneOf(usual, ...others) }) as const;

const file = {
  file_name: required(t.string),
  file_uid: { ...text, default: "0" },
  file_gid: { ...text, default: "0" },
  file_mode: { ...amount, default: 0o444 },
} as const;
const lookedUp = { ...text, filledIn: true } as const;

const containerSpec = single({
  image: {
    ...required(t.string),
    // Other clients pin a tag to its digest.
    equivalent: (prior: string, next: string) =>
      fullName(next.includes("@") ? prior : prior.split("@")[0]) === fullName(next),
  },
  command: mayBeSecret(textList),
  args: mayBeSecret(textList),
  hostname: text,
  env: mayBeSecret(textMap),
  dir: text,
  user: text,
  groups: textList,
  read_only: flag,
  init: flag,
  isolation: choice("default", "process", "hyperv"),
  stop_signal: text,
  stop_grace_period: { ...duration, computed: true, isDefault: isBlank },
  sysctl: textMap,
  cap_add: textList,
  cap_drop: textList,
  labels: workloadLabelsBlock,
  mounts: mountsBlock,
  healthcheck: filled(healthcheckFields),
  hosts: { nesting: "set", fields: { host: required(t.string), ip: required(t.string) } },
  dns_config: filled({ nameservers: required(t.list(t.string)), search: textList, options: textList }),
  secrets: { nesting: "set", fields: { secret_id: required(t.string), secret_name: lookedUp, ...file } },
  configs: { nesting: "set", fields: { config_id: required(t.string), config_name: lookedUp, ...file } },
  privileges: single({
    credential_spec: single({ file: text, registry: text }),
    se_linux_context: single({ disable: flag, user: text, role: text, type: text, level: text }),
  }),
});

const quota = { nano_cpus: amount, memory_bytes: amount } as const;

const taskSpec = single({
  container_spec: { ...containerSpec, minItems: 1 },
  resources: filled({
    limits: single(quota),
    reservation: single({
      ...quota,
      generic_resources: single({ named_resources_spec: textSet, discrete_resources_spec: textSet }),
    }),
  }),
  restart_policy: filled({
    condition: { ...text, ...blankUnlessSet, validate: oneOf("none", "on-failure", "any") },
    delay: { ...duration, ...blankUnlessSet },
    max_attempts: amount,
    window: { ...duration, ...blankUnlessSet },
  }),
  placement: filled({
    constraints: textSet,
    prefs: textSet,
    max_replicas: amount,
    // Other clients fill these in from the image.
    platforms: {
      filledIn: true,
      resetsWhenRemoved: true,
      nesting: "set",
      fields: { architecture: required(t.string), os: required(t.string) },
    },
  }),
  force_update: optionalComputed(t.number),
  runtime: { ...optionalComputed(t.string), validate: oneOf("container", "plugin") },
  networks_advanced: {
    nesting: "set",
    fields: { id: lookedUp, name: lookedUp, aliases: textSet, driver_opts: textSet },
  },
  log_driver: single({ name: required(t.string), options: textMap }),
});

const rollout = single({
  parallelism: { ...amount, default: 1 },
  delay: { ...duration, default: "0s" },
  failure_action: choice("pause", "continue", "rollback"),
  monitor: { ...duration, default: "5s" },
  max_failure_ratio: {
    ...text,
    default: "0.0",
    validate: matching(/^(0(\.\d+)?|1(\.0+)?)$/, 'a fraction such as "0.2"'),
    equivalent: (prior: string, next: string) => Number(prior) === Number(next),
  },
  order: choice("stop-first", "start-first"),
});

const replicated = single({ replicas: { ...amount, default: 1 } });

export const serviceSchema = {
  id: optionalComputed(t.string),
  name: { ...required(t.string), forcesReplacement: true },
  auth: single({ server_address: required(t.string), username: text, password: { ...text, sensitive: true } }),
  labels: { ...workloadLabelsBlock, computed: true, isDefault: isBlank },
  task_spec: { ...taskSpec, minItems: 1 },
  mode: {
    ...single({
      global: off,
      replicated: {
        ...replicated,
        computed: true,
        isDefault: ([{ replicas }]: { replicas?: number }[]) => replicas === 1,
      },
    }),
    ...remembered,
  },
  update_config: rollout,
  rollback_config: rollout,
  endpoint_spec: {
    ...single({
      mode: {
        ...optionalComputed(t.string),
        validate: oneOf("vip", "dnsrr"),
        isDefault: (mode: string) => mode === "vip",
      },
      ports: {
        nesting: "list",
        fields: {
          name: text,
          protocol: choice("tcp", "udp", "sctp"),
          target_port: required(t.number),
          published_port: { ...optional(t.number), computed: true },
          publish_mode: choice("ingress", "host"),
        },
      },
    }),
    computed: true,
    isDefault: ([{ mode, ports }]: { mode?: string; ports?: object[] }[]) => mode !== "dnsrr" && !ports?.length,
  },
  converge_config: single({ delay: { ...duration, default: "7s" }, timeout: { ...duration, default: "3m" } }),
} as const;

export type Service = Attributes<typeof serviceSchema>;
