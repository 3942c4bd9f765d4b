// What Docker Compose writes on the objects that it makes.
import { isDeepStrictEqual } from "node:util";

type Labels = Readonly<Record<string, string>>;

const PREFIX = "com.docker.compose.";
const KEYS = { docker_container: "service", docker_network: "network", docker_volume: "volume" } as const;
const DEFAULT_WAIT_SECONDS = 60;

/** `key` is the object's name in the Compose file, and `replica` counts a service's containers from 1. */
export type Membership = Readonly<{ project: string; key: string; replica: number }>;

export const isComposeLabel = (name: string): boolean => name.startsWith(PREFIX);

export function membershipOf(type: keyof typeof KEYS, labels: Labels | null | undefined): Membership | undefined {
  const label = (name: string): string | undefined => labels?.[PREFIX + name];
  const [project, key] = [label("project"), label(KEYS[type])];
  // A container inherits a project and a service from an image that Compose built, whoever starts it.
  const isOwn = type !== "docker_container" || label("oneoff") === "False";
  return project && key && isOwn ? { project, key, replica: Number(label("container-number")) || 1 } : undefined;
}

/** The services that a container's own waits for. Older releases of Compose wrote no condition. */
export const dependenciesIn = (labels: Labels | undefined): Readonly<{ service: string; condition?: string }>[] =>
  (labels?.[`${PREFIX}depends_on`] ?? "").split(",").flatMap((entry) => {
    const [service, condition] = entry.split(":");
    return service ? { service, condition } : [];
  });

/** The same for containers that were made from the same lines. */
export const configurationHashIn = (labels: Labels | undefined): string | undefined => labels?.[`${PREFIX}config-hash`];

/** Whether an object has the wanted labels, and no others but Compose's. */
export const sameButForCompose = (actual: Labels, wanted: Labels): boolean =>
  isDeepStrictEqual(
    Object.fromEntries(Object.entries(actual).filter(([name]) => !isComposeLabel(name) || Object.hasOwn(wanted, name))),
    wanted,
  );

/** Compose waits until Docker gives up on a container. This is that time, if it is over `wait_timeout`'s default. */
export function waitTimeout(
  secondsOf: (period: "start_period" | "interval" | "timeout") => number | undefined,
  retries: number | undefined,
): number | undefined {
  // The fallbacks are Docker's.
  const oneTry = (secondsOf("interval") || 30) + (secondsOf("timeout") || 30);
  const longest = Math.ceil((secondsOf("start_period") || 0) + (retries || 3) * oneTry);
  return longest > DEFAULT_WAIT_SECONDS ? longest : undefined;
}
