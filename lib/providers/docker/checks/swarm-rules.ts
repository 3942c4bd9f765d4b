import type { Service } from "@/lib/providers/docker/swarm/service-schema";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { isCapability, isTooOften } from "./container-rules";
import { IMAGE_NAME, isImageName, isPort, isSwarmName, SWARM_NAME } from "./forms";
import { any, hasRepeats, known, type Rule, rulesOf } from "./rule";
import { mountRules } from "./storage-rules";

type Task = Service["task_spec"][number];
type File = Readonly<{ name: string; data?: string; data_raw?: string }>;

const CONSTRAINT = /^\s*[a-z_][\w.-]+\s*[=!]=\s*[\w:\s.*()?+[\]\\^$|/-]+$/i;

const needsManager: Rule<Readonly<{ name: string }>> = [
  "name",
  "This needs a Swarm manager. Run docker swarm init on the host, or point the provider at a manager.",
  (_, engine) => engine.isNoManager(),
];

const fileRules = (kilobytes: number): readonly Rule<File>[] => [
  [
    "name",
    "It must have at most 64 letters, digits, dots, dashes and underscores, and start and end with a letter or a digit.",
    ({ name }) => !/^[a-zA-Z0-9]([\w.-]{0,62}[a-zA-Z0-9])?$/.test(name),
  ],
  [
    "data",
    `Swarm takes no empty content, and none of ${kilobytes} KB or more.`,
    ({ data, data_raw = "" }) => {
      const { length } = data ? Buffer.from(data, "base64") : Buffer.from(data_raw);
      return length === 0 || length >= kilobytes * 1024;
    },
  ],
  needsManager,
];

export const configRules = fileRules(1000);
export const secretRules = fileRules(500);

const ofTask = (detail: string, test: (task: Task) => unknown): Rule<Service> => [
  "task_spec",
  detail,
  ({ task_spec }) => any(task_spec, test),
];

const ofContainer = (detail: string, test: (container: Task["container_spec"][number]) => unknown): Rule<Service> =>
  ofTask(detail, ({ container_spec }) => any(container_spec, test));

const ofEndpoint = (detail: string, test: (endpoint: Service["endpoint_spec"][number]) => unknown): Rule<Service> => [
  "endpoint_spec",
  detail,
  ({ endpoint_spec }) => any(endpoint_spec, test),
];

const hasQuota = (
  { resources }: Task,
  test: (quota: { nano_cpus?: number; memory_bytes?: number }) => unknown,
): boolean => any(resources, ({ limits, reservation }) => any([...limits, ...reservation], test));

const isNegative = (duration = "0s"): boolean => parseDuration(duration) < 0;

export const serviceRules = rulesOf<Service>([
  ["name", `It must have ${SWARM_NAME}.`, ({ name }) => !isSwarmName(name)],
  ofContainer(`image must have the form ${IMAGE_NAME}.`, ({ image }) => !isImageName(image)),
  ofContainer("A healthcheck's time must be 0s, or at least 1ms.", ({ healthcheck }) => any(healthcheck, isTooOften)),
  // Swarm accepts some of these, and then no task can start.
  ...mountRules.map(([, detail, test]): Rule<Service> => [
    "task_spec",
    detail,
    ({ task_spec }, engine) =>
      any(task_spec, ({ container_spec }) =>
        any(container_spec, ({ mounts }) => any(mounts, (mount) => test(mount, engine))),
      ),
  ]),
  ofContainer(
    "cap_add and cap_drop take Linux's capabilities, such as NET_ADMIN, or ALL.",
    ({ cap_add = [], cap_drop = [] }) => ![...cap_add, ...cap_drop].every(isCapability),
  ),
  ofContainer("Two mounts have the same target.", ({ mounts }) => hasRepeats(known(mounts, ({ target }) => target))),
  ...(["secrets", "configs"] as const).map((kind) =>
    ofContainer(`Each of the ${kind} needs a file_name of its own.`, (container) => {
      const files: readonly Readonly<{ file_name: string }>[] = container[kind];
      return any(files, ({ file_name }) => !file_name) || hasRepeats(known(files, ({ file_name }) => file_name));
    }),
  ),
  ofTask("memory_bytes must be at least 4 MiB, which is 4194304.", (task) =>
    hasQuota(task, ({ memory_bytes }) => memory_bytes && memory_bytes < 4 * 2 ** 20),
  ),
  ofTask("nano_cpus must be at least 1000000. One processor is 1000000000.", (task) =>
    hasQuota(task, ({ nano_cpus }) => nano_cpus && nano_cpus < 1e6),
  ),
  ofTask('A constraint must look like "node.role==manager" or "node.labels.zone!=b".', ({ placement }) =>
    any(placement, ({ constraints = [] }) => !constraints.every((constraint) => CONSTRAINT.test(constraint))),
  ),
  ofTask("A restart policy's times cannot be negative.", ({ restart_policy }) =>
    any(restart_policy, ({ delay, window }) => isNegative(delay) || isNegative(window)),
  ),
  [
    "update_config",
    "Its times cannot be negative.",
    ({ update_config }) => any(update_config, ({ delay, monitor }) => isNegative(delay) || isNegative(monitor)),
  ],
  ofEndpoint("A port must be between 0 and 65535.", ({ ports }) =>
    any(ports, (port) => !isPort(port.target_port) || !isPort(port.published_port)),
  ),
  ofEndpoint(
    'With mode = "dnsrr", each port needs publish_mode = "host".',
    ({ mode, ports }) => mode === "dnsrr" && any(ports, ({ publish_mode }) => publish_mode === "ingress"),
  ),
  ofEndpoint("A port is published twice.", ({ ports }) =>
    hasRepeats(known(ports, ({ published_port, protocol }) => published_port && `${published_port}/${protocol}`)),
  ),
  needsManager,
]);
