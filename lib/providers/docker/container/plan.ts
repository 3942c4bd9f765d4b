import { isDeepStrictEqual } from "node:util";
import type { ContainerInspectInfo } from "dockerode";
import { isComposeLabel } from "@/lib/providers/docker/compose";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import { fullName, isImageId } from "@/lib/providers/docker/image/reference";
import { type Draft, UNKNOWN } from "@/lib/providers/sdk/plain";
import type { Planning } from "@/lib/providers/sdk/resource";
import { pairPorts, requestedPorts } from "./ports";
import { describe, readConfig } from "./read";
import type { Container, containerSchema } from "./schema";
import { keepSpellings } from "./spelling";
import { inspectAsked } from "./start";
import { checkUploads } from "./upload";

type Amendment = Partial<Draft<typeof containerSchema>>;
type Update = Planning<typeof containerSchema> &
  Readonly<{ prior: Container; docker: DockerClient; inspect(): Promise<ContainerInspectInfo | undefined> }>;

/** Docker reads a zero in an update as "leave as it is", so only a new container can lose one of these. */
const unremovableLimits = ["memory", "memory_reservation", "cpu_shares", "cpu_set"] as const;
const fromImage = ["command", "entrypoint", "healthcheck", "stop_signal", "user", "working_dir"] as const;

const isEmpty = (value: unknown): boolean => !value || (Array.isArray(value) && value.length === 0);

/** An id, and a name that stands for it, are the same image. */
async function sameImage({ docker, prior, planned: { image }, inspect }: Update): Promise<Amendment> {
  if (image === UNKNOWN || image === prior.image) return {};
  const isSame =
    isImageId(image) || isImageId(prior.image)
      ? (await inspectImage(docker, image))?.Id === ((await inspect())?.Image ?? "")
      : fullName(image) === fullName(prior.image);
  return isSame ? { image: prior.image } : {};
}

/** The order of the blocks means nothing to Docker, and a port that it picked is not one that was asked for. */
async function samePorts({ prior, planned, config: { ports }, inspect }: Update): Promise<Amendment> {
  if (ports === UNKNOWN || ports.length !== prior.ports.length) return {};
  const info = ports.some(({ external }) => !external) ? await inspect() : undefined;
  const offered = info ? requestedPorts(info) : prior.ports;
  const pairs = pairPorts(ports, offered);
  const isMet = (at: number): boolean =>
    pairs[at] !== undefined &&
    (!ports[at].external ||
      !!pairs[at].external ||
      prior.ports.some(({ external }) => external === ports[at].external));
  if (ports.every((_, at) => isMet(at))) return { ports: prior.ports };
  const next = planned.ports === UNKNOWN ? ports : planned.ports;
  return {
    ports: next.map((port, at) => (ports[at].external || isMet(at) ? port : { ...port, external: UNKNOWN as never })),
  };
}

/** With no record of what was configured, an unset argument was removed if its value is not the image's. */
async function removedArguments({ docker, prior, config, isAdopted, inspect }: Update): Promise<Amendment> {
  const unset = ([...fromImage, "env", "labels"] as const).filter(
    (name) => isEmpty(config[name]) && !isEmpty(prior[name]),
  );
  const info = isAdopted && unset.length > 0 && docker.refreshed.has(prior.id!) ? await inspect() : undefined;
  const image = info && (await inspectImage(docker, info.Image));
  if (!image) return {};
  const found = describe(info, image);
  const actual = { ...found, labels: found.labels!.filter(({ label }) => !isComposeLabel(label)) };
  const inherited = { ...readConfig(image.Config), env: [], labels: [] };
  const tidy = (value: unknown): unknown => (typeof value === "string" ? value.replace(/\/+$/, "") : value);
  const removed = unset.filter(
    (name) => !isEmpty(actual[name]) && !isDeepStrictEqual(tidy(actual[name]), tidy(inherited[name])),
  );
  return Object.fromEntries(removed.map((name) => [name, UNKNOWN]));
}

/** The reference records the swap limit that Docker derives from the memory. */
const derivedSwap = ({ prior, planned }: Update): Amendment =>
  !planned.memory_swap && planned.memory === prior.memory && prior.memory_swap === 2 * (prior.memory ?? 0)
    ? { memory_swap: prior.memory_swap }
    : {};

/** What the schema alone cannot tell. It asks Docker only where a false change is in question. */
export async function amendPlan(
  docker: DockerClient,
  change: Planning<typeof containerSchema>,
): Promise<{ planned: Amendment; replace: (keyof Container)[] } | undefined> {
  const { prior, planned, config } = change;
  if (!prior) return void (await checkUploads(docker, planned));
  const asked = { ...prior, ports: config.ports === UNKNOWN ? prior.ports : config.ports };
  const update = { ...change, prior, docker, inspect: () => inspectAsked(docker, prior.id!, asked) };
  return {
    planned: {
      ...derivedSwap(update),
      ...(await sameImage(update)),
      ...(await samePorts(update)),
      ...(await keepSpellings(update)),
      ...(await removedArguments(update)),
    },
    replace: unremovableLimits.filter((name) => prior[name] && !planned[name]),
  };
}
