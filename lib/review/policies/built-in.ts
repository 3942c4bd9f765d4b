// The built-in rules. They are in the language of custom ones, and the settings page shows them as examples.
import type { Level } from "./rules";

type BuiltIn = Readonly<{
  title: string;
  description: string;
  /** Its blocks, without their level. Containers and Swarm services spell the same thing differently. */
  blocks(registries: readonly string[]): readonly string[];
}>;

const IMAGE_USERS = 'types   = ["docker_image", "docker_tag", "docker_container", "docker_service"]';

export const builtIns = {
  pinned_images: {
    title: "No latest or missing tag",
    description: "An image names a version, or a digest. An image that the configuration builds is not asked.",
    blocks: () => [
      `${IMAGE_USERS}
  require = change.image == null ? true : change.image.digest != null || change.image.tag != "latest"
  message = "The image \${change.image.name} names no version, so it can change under you."
  fix     = "Give it a tag other than latest, or a digest."`,
    ],
  },
  listed_registries: {
    title: "Only listed registries",
    description: "An image comes from a registry on the list. A bare id does not say where it is from, and is refused.",
    blocks: (registries) => [
      `${IMAGE_USERS}
  require = change.image == null ? true : anytrue([
    for listed in ${JSON.stringify(registries).replaceAll(",", ", ")} :
    try(startswith("\${change.image.registry}/\${change.image.repository}/", "\${listed}/"), false)
  ])
  message = "The image \${change.image.name} is not from a listed registry."
  fix     = "Name an image from ${registries.join(" or ") || "a registry on the list"}."`,
    ],
  },
  unprivileged: {
    title: "No privileged container or engine socket",
    description:
      "Either is root on the host. A folder that holds the socket counts, and so does a volume bound to one.",
    blocks: () => [
      `types   = ["docker_container", "docker_service", "docker_volume"]
  require = lookup(change.after, "privileged", false) != true && !change.mounts_engine
  message = "It is privileged or mounts the engine's socket, which is root on the host."
  fix     = "Remove privileged and any mount of the socket, or put a socket proxy in between. Use from_container only for a managed container with no such mount."`,
    ],
  },
  private_ports: {
    title: "No port on every interface",
    description: "A published port names the address that it listens on. Swarm cannot, so a service may publish none.",
    blocks: () => [
      `types   = ["docker_container"]
  require = (
    change.after.publish_all_ports != true && change.after.network_mode != "host" &&
    alltrue([for port in change.after.ports : trim(port.ip, "0.:[]") != ""])
  )
  message = "It listens on every interface of the host."
  fix     = "Give each port an ip, such as 127.0.0.1, and use neither publish_all_ports nor the host's network."`,
      `types   = ["docker_service"]
  require = alltrue([for spec in change.written.endpoint_spec : length(spec.ports) == 0])
  message = "It publishes a port, which Swarm does on every interface."
  fix     = "Remove its ports, and reach it over an overlay network."`,
    ],
  },
  memory_limit: {
    title: "A memory limit",
    description: "One container cannot take all of its host's memory.",
    blocks: () => [
      `types   = ["docker_container"]
  require = coalesce(change.after.memory, 0) > 0
  message = "It has no memory limit."
  fix     = "Set memory, in megabytes."`,
      `types   = ["docker_service"]
  require = try(change.written.task_spec[0].resources[0].limits[0].memory_bytes > 0, false)
  message = "It has no memory limit."
  fix     = "Set memory_bytes in task_spec, under resources and limits."`,
    ],
  },
  healthcheck: {
    title: "A healthcheck",
    description: "The configuration gives one, since a plan cannot see an image's own. A job needs none.",
    blocks: () => [
      `types   = ["docker_container"]
  require = change.after.must_run == false || try(change.written.healthcheck[0].test[0] != "NONE", false)
  message = "It has no healthcheck."
  fix     = "Add a healthcheck block with a test, or set must_run = false if it is a job."`,
      `types   = ["docker_service"]
  require = try(change.written.task_spec[0].container_spec[0].healthcheck[0].test[0] != "NONE", false)
  message = "It has no healthcheck."
  fix     = "Add a healthcheck block with a test to its container_spec."`,
    ],
  },
  restart_policy: {
    title: "A restart policy",
    description: "A container comes back after a crash. A job need not.",
    blocks: () => [
      `types   = ["docker_container"]
  require = change.after.must_run == false || coalesce(change.after.restart, "no") != "no"
  message = "It is not restarted if it stops."
  fix     = "Set restart to unless-stopped, or must_run = false if it is a job."`,
      `types   = ["docker_service"]
  require = alltrue([for policy in change.written.task_spec[0].restart_policy : policy.condition != "none"])
  message = "Its tasks are not restarted if they stop."
  fix     = "Set the condition of its restart_policy to any or on-failure."`,
    ],
  },
  keep_data: {
    title: "No erasing of data",
    description: "No volume is destroyed or replaced, and no container with an anonymous volume.",
    blocks: () => [
      `types   = ["docker_volume", "docker_container"]
  actions = ["delete", "replace"]
  require = !change.erases_data
  message = "This erases the data of a volume."
  fix     = "Keep the volume, or let go of it with a removed block that has destroy = false."`,
    ],
  },
} satisfies Record<string, BuiltIn>;

export type BuiltInName = keyof typeof builtIns;

export const builtInSource = (name: BuiltInName, level: Level, registries: readonly string[]): string =>
  (builtIns[name] as BuiltIn)
    .blocks(registries)
    .map((body, index) => `rule "${name}${index > 0 ? "_swarm" : ""}" {\n  level   = "${level}"\n  ${body}\n}\n`)
    .join("\n");
