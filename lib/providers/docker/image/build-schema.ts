import { flag, text, textList, textMap, unsupported } from "@/lib/providers/docker/shared";
import { type Attributes, type Complaint, optional, required } from "@/lib/providers/sdk/fields";
import { oneOf } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";

const count = optional(t.number);

/** For what only a buildx builder can do: the given values, which ask for none of it, pass. */
const only =
  (...harmless: string[]) =>
  (value: string | string[]): Complaint | undefined =>
    value.length === 0 || harmless.includes(String(value)) ? undefined : unsupported();

export const buildBlock = {
  nesting: "set",
  maxItems: 1,
  fields: {
    context: required(t.string),
    dockerfile: { ...text, default: "Dockerfile" },
    remove: { ...flag, default: true },
    additional_contexts: { ...textList, validate: only() },
    build_args: textMap,
    build_id: text,
    build_log_file: { ...text, validate: only() },
    builder: { ...text, validate: only("default") },
    cache_from: textList,
    cache_to: { ...textList, validate: only() },
    cgroup_parent: text,
    cpu_period: count,
    cpu_quota: count,
    cpu_set_cpus: text,
    cpu_set_mems: text,
    cpu_shares: count,
    extra_hosts: textList,
    force_remove: flag,
    isolation: text,
    label: textMap,
    labels: textMap,
    memory: count,
    memory_swap: count,
    network_mode: text,
    no_cache: flag,
    platform: text,
    provenance: { ...text, validate: only("false") },
    pull_parent: flag,
    remote_context: text,
    sbom: { ...text, validate: only("false") },
    security_opt: textList,
    session_id: { ...text, validate: only() },
    shm_size: count,
    squash: flag,
    suppress_output: flag,
    tag: textList,
    target: text,
    use_legacy_builder: flag,
    version: { ...text, validate: oneOf("", "1", "2") },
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

export type Build = Attributes<typeof buildBlock.fields>;
