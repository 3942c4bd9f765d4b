import { optional, required } from "@/lib/providers/fields";
import { t } from "@/lib/values/type";

const text = optional(t.string);
const texts = optional(t.list(t.string));
const textMap = optional(t.map(t.string));
const count = optional(t.number);
const flag = optional(t.bool);

export const buildBlock = {
  nesting: "set",
  maxItems: 1,
  fields: {
    context: required(t.string),
    dockerfile: { ...text, default: "Dockerfile" },
    remove: { ...flag, default: true },
    additional_contexts: texts,
    build_args: textMap,
    build_id: text,
    build_log_file: text,
    builder: text,
    cache_from: texts,
    cache_to: texts,
    cgroup_parent: text,
    cpu_period: count,
    cpu_quota: count,
    cpu_set_cpus: text,
    cpu_set_mems: text,
    cpu_shares: count,
    extra_hosts: texts,
    force_remove: flag,
    isolation: text,
    label: textMap,
    labels: textMap,
    memory: count,
    memory_swap: count,
    network_mode: text,
    no_cache: flag,
    platform: text,
    provenance: text,
    pull_parent: flag,
    remote_context: text,
    sbom: text,
    security_opt: texts,
    session_id: text,
    shm_size: count,
    squash: flag,
    suppress_output: flag,
    tag: texts,
    target: text,
    use_legacy_builder: flag,
    version: text,
    auth_config: {
      nesting: "list",
      fields: {
        host_name: required(t.string),
        auth: text,
        email: text,
        identity_token: text,
        password: text,
        registry_token: text,
        server_address: text,
        user_name: text,
      },
    },
    secrets: { nesting: "list", fields: { id: required(t.string), env: text, src: text } },
    ulimit: {
      nesting: "list",
      fields: { name: required(t.string), hard: required(t.number), soft: required(t.number) },
    },
  },
} as const;
