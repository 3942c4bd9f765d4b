import { waitTimeout } from "@/lib/providers/docker/compose";
import { commandOf } from "./command";
import type { Entry } from "./entry";
import { envOf, labelsOf } from "./environment";
import { argument, block, blockIfAny, type Body, list, literal } from "./hcl";
import type { Image } from "./images";
import { deviceBlocks, limitArguments, ulimitBlocks } from "./limits";
import { extraHosts, networkBlocks, portBlocks } from "./networks";
import { pathOf } from "./paths";
import { whenOn } from "./resources";
import { containerOf, type Service, type Stack } from "./services";
import { storageBlocks } from "./storage/blocks";
import type { Volumes } from "./storage/volumes";

/** The expressions for what containers refer to. */
export type Shared = Readonly<{
  networks: ReadonlyMap<string, string>;
  volumes: Volumes;
  images: ReadonlyMap<Service, Image>;
}>;

/** Keys that need only another name, if that. */
const PLAIN: readonly (readonly [key: string, read: "string" | "bool" | "strings" | "stringMap", name?: string])[] = [
  ["hostname", "string"],
  ["domainname", "string"],
  ["user", "string"],
  ["working_dir", "string"],
  ["init", "bool"],
  ["privileged", "bool"],
  ["read_only", "bool"],
  ["stdin_open", "bool"],
  ["tty", "bool"],
  ["runtime", "string"],
  ["stop_signal", "string"],
  ["userns_mode", "string"],
  ["cgroup", "string", "cgroupns_mode"],
  ["cgroup_parent", "string"],
  ["group_add", "strings"],
  ["dns", "strings"],
  ["dns_opt", "strings", "dns_opts"],
  ["dns_search", "strings"],
  ["sysctls", "stringMap"],
  ["storage_opt", "stringMap", "storage_opts"],
];

function restartArguments(service: Entry): Body {
  const [plain, policy] = [service.get("restart"), service.get("deploy", "restart_policy")];
  if (policy) {
    const condition = policy.get("condition")?.settled() ?? "any";
    const name = condition === "any" ? "always" : condition === "none" ? "no" : condition;
    return [
      `restart = ${literal(name)}`,
      name === "on-failure" && argument("max_retry_count", policy.get("max_attempts")?.number()),
    ];
  }
  if (!plain) return [];
  const [name, retries] = plain.separable(/:/).split(":");
  return [
    `restart = ${plain.string(name === "false" ? "no" : name)}`,
    retries && `max_retry_count = ${plain.number(retries)}`,
  ];
}

function healthcheckBlock(check: Entry | undefined): string | undefined {
  if (!check) return undefined;
  if (check.get("disable")?.isOn()) return block("healthcheck", ['test = ["NONE"]']);
  const test = check.get("test");
  return blockIfAny("healthcheck", [
    argument(
      "test",
      test && list(test.isText ? ['"CMD-SHELL"', test.string()] : test.items().map((word) => word.string())),
    ),
    ["interval", "timeout", "start_period", "start_interval"].map((key) => argument(key, check.get(key)?.string())),
    argument("retries", check.get("retries")?.number()),
  ]);
}

/** What makes the apply hold back the services that wait for this one. */
function waitArguments({ entry, conditions, existing }: Service): Body {
  if (conditions.has("service_completed_successfully")) {
    if (conditions.has("service_healthy"))
      entry.warn("Not carried over", "is awaited to its end, also by the services that waited for its health");
    return ["attach = true", "must_run = false"];
  }
  if (!conditions.has("service_healthy")) {
    const isJob = /^(no|false)$/.test(entry.get("restart")?.text() ?? "") || existing.some((one) => one?.isDone);
    return [isJob && "must_run = false"];
  }
  const seconds = (key: string): number | undefined => {
    const given = entry.get("healthcheck", key);
    return given?.current() ? given.seconds() : undefined;
  };
  const timeout = waitTimeout(seconds, Number(entry.get("healthcheck", "retries")?.current()));
  return ["wait = true", argument("wait_timeout", timeout?.toString())];
}

/** One that is adopted keeps its name. Compose's first releases put underscores where it now has dashes. */
function usualName({ project }: Stack, { name, replicas, existing }: Service): string {
  const found = existing.find(Boolean)?.name;
  if (!replicas) return literal(found ?? `${project.name}-${name}-1`);
  const dash = found?.startsWith(`${project.name}_${name}_`) ? "_" : "-";
  return `"${[project.name, name, "${count.index + 1}"].join(dash)}"`;
}

function namespaceOf(stack: Stack, service: Service, key: string): string | undefined {
  const entry = service.entry.get(key);
  if (!entry?.current().startsWith("service:"))
    return entry?.current() ? entry.string() : entry?.settled() || undefined;
  return `"container:\${${containerOf(stack, service, entry.settled().slice("service:".length), entry)}.id}"`;
}

function securityOptions({ project }: Stack, options: Entry | undefined): string | undefined {
  const written = options?.items().map((option) => {
    // Docker takes the profile itself, which Compose reads from the file.
    const [, profile] = /^seccomp[:=](?!unconfined$|builtin$)(.+)$/.exec(option.current()) ?? [];
    if (!profile) return option.string();
    return `"seccomp=\${file(${pathOf(project, option, option.settled().slice("seccomp=".length))})}"`;
  });
  return list([...new Set(written)]);
}

function commandArguments(service: Entry): Body {
  const [entrypoint, command] = [service.get("entrypoint"), service.get("command")];
  const [program, words] = [entrypoint && commandOf(entrypoint), command && commandOf(command)];
  if (command && !words && !entrypoint) command.leaveOut("is empty, so the image's command runs");
  // Docker takes one empty word to mean no entrypoint.
  return [entrypoint && `entrypoint = ${program ?? '[""]'}`, argument("command", words)];
}

/** What the `lifecycle` block needs, for the first apply to leave an adopted container alone. */
function adoptionArguments({ existing, linkAliases }: Service, { address, isMadeAnew }: Image): Body {
  const hasLinks = linkAliases.length > 0;
  const ignored = list([...(isMadeAnew ? ["image"] : []), ...(hasLinks ? ["networks_advanced"] : [])]);
  if (!existing.some(Boolean) || !ignored) return [];
  return [
    isMadeAnew && "# The adopted container keeps the image that it runs, until a later apply makes another.",
    hasLinks && [
      "# The adopted container lacks the aliases that stand for links. It gets them when it is replaced.",
      "# After that, delete networks_advanced here: while it is listed, a change to the networks is not applied.",
    ],
    `ignore_changes = ${ignored}`,
    isMadeAnew && `replace_triggered_by = [${address}.image_id]`,
  ];
}

export function writeContainer(stack: Stack, service: Service, { networks, volumes, images }: Shared): void {
  const { project, resources } = stack;
  const { entry, replicas, name, identifier } = service;
  const given = entry.get("container_name");
  if (given && Number(replicas) > 1) given.refuse("cannot be the name of several replicas");
  const condition = whenOn(service.profiles);
  const image = images.get(service)!;
  const grace = entry.get("stop_grace_period");
  const dependencies = Array.from(service.dependencies, (other) => `docker_container.${other.identifier}`);
  for (const [index, container] of service.existing.entries())
    if (container)
      resources.adopt(`docker_container.${identifier}${condition || replicas ? `[${index}]` : ""}`, container.id);
  resources.write("resource", "docker_container", identifier, [
    (condition || replicas) && `count = ${condition ? `${condition} ? ${replicas ?? 1} : 0` : replicas}\n`,
    `name = ${given?.string() ?? usualName(stack, service)}`,
    // An image cannot be imported, so the first plan does not know its id, and would replace an adopted container.
    `image = ${image.address}.${service.existing.some(Boolean) && !image.isMadeAnew ? "name" : "image_id"}`,
    commandArguments(entry),
    restartArguments(entry),
    argument("network_mode", namespaceOf(stack, service, "network_mode")),
    ["ipc", "pid"].map((key) => argument(`${key}_mode`, namespaceOf(stack, service, key))),
    PLAIN.map(([key, read, renamed = key]) => argument(renamed, entry.get(key)?.[read]())),
    argument("security_opts", securityOptions(stack, entry.get("security_opt"))),
    grace && `stop_timeout = ${Math.floor(grace.seconds(grace.settled()))}`,
    limitArguments(entry),
    waitArguments(service),
    argument("log_driver", entry.get("logging", "driver")?.string()),
    argument("log_opts", entry.get("logging", "options")?.stringMap()),
    argument("env", envOf(project, entry)),
    storageBlocks(stack, service, volumes),
    portBlocks(service),
    networkBlocks(service, networks),
    extraHosts(entry.get("extra_hosts")).map(([host, ip]) =>
      block("host", [`host = ${entry.string(host)}`, `ip = ${entry.string(ip)}`]),
    ),
    healthcheckBlock(entry.get("healthcheck")),
    blockIfAny(
      "capabilities",
      ["add", "drop"].map((key) => argument(key, entry.get(`cap_${key}`)?.strings())),
    ),
    ulimitBlocks(entry.get("ulimits")),
    deviceBlocks(entry),
    labelsOf(project, entry),
    argument("depends_on", list(dependencies)),
    blockIfAny("lifecycle", [
      adoptionArguments(service, image),
      service.conditions.has("service_completed_successfully") &&
        block("postcondition", [
          "condition = self.exit_code == 0",
          `error_message = "${name} did not complete successfully."`,
        ]),
    ]),
  ]);
}
