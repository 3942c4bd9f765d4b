import { computed, type Fields, optional, optionalComputed, required } from "@/lib/providers/sdk/fields";
import { defineDataSource, defineResource, type Resource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import type { DockerClient } from "./connection/client";
import { flag, single, text, textList, textMap } from "./shared";

// These resources validate, because shared modules declare them with an empty for_each. An instance is refused.

const refusal = (type: string, command: string) => (): never =>
  failCall(
    `${type} is not supported`,
    `Plandock cannot manage or read a ${type}. Use ${command} instead, and remove it from the configuration and the state.`,
  );

function unavailable(type: string, command: string, fields: Fields): Resource<DockerClient> {
  const refused = refusal(type, command);
  const schema = { id: optionalComputed(t.string), ...fields };
  return defineResource({ schema, plan: refused, create: refused, read: refused, delete: refused, import: refused });
}

const texts = (...names: string[]): Fields => Object.fromEntries(names.map((name) => [name, text]));

export const plugin = unavailable("docker_plugin", "docker plugin", {
  name: required(t.string),
  alias: optionalComputed(t.string),
  env: optionalComputed(t.set(t.string)),
  enable_timeout: optional(t.number),
  enabled: flag,
  force_destroy: flag,
  force_disable: flag,
  grant_all_permissions: flag,
  plugin_reference: computed(t.string),
  grant_permissions: { nesting: "set", fields: { name: required(t.string), value: required(t.set(t.string)) } },
});

export const pluginDataSource = defineDataSource({
  schema: {
    id: text,
    alias: text,
    name: computed(t.string),
    enabled: computed(t.bool),
    env: computed(t.set(t.string)),
    grant_all_permissions: computed(t.bool),
    plugin_reference: computed(t.string),
  },
  read: refusal("docker_plugin", "docker plugin"),
});

export const compose = unavailable("docker_compose", "docker compose", {
  ...texts("project_directory", "project_name", "wait_timeout"),
  config_paths: required(t.list(t.string)),
  env_files: textList,
  profiles: textList,
  remove_orphans: flag,
  wait: flag,
});

const resources = single(texts("cpu", "ephemeral_storage", "memory"));

export const buildxBuilder = unavailable("docker_buildx_builder", "docker buildx", {
  ...texts("name", "node", "driver", "endpoint", "buildkit_config", "buildkit_flags"),
  append: flag,
  bootstrap: flag,
  use: flag,
  driver_options: textMap,
  platform: textList,
  docker_container: single({
    ...texts("cgroup_parent", "cpu_period", "cpu_quota", "cpu_shares", "cpuset_cpus", "cpuset_mems"),
    ...texts("image", "memory", "memory_swap", "network", "restart_policy"),
    default_load: flag,
    env: textMap,
  }),
  kubernetes: single({
    ...texts("annotations", "image", "labels", "loadbalance", "namespace", "nodeselector"),
    ...texts("schedulername", "serviceaccount", "timeout", "tolerations"),
    default_load: flag,
    rootless: flag,
    replicas: optional(t.number),
    limits: resources,
    requests: resources,
    qemu: single({ image: text, install: flag }),
  }),
  remote: single({ ...texts("cacert", "cert", "key", "servername"), default_load: flag }),
});
