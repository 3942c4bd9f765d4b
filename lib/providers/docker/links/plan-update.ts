import type { Need } from "@/lib/engine/links/links";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { pairPorts, requestedPorts } from "@/lib/providers/docker/container/ports";
import { containerSchema } from "@/lib/providers/docker/container/schema";
import { inspectContainer } from "@/lib/providers/docker/container/start";
import { toAttributes, toPlain, UNKNOWN, withAttributes } from "@/lib/providers/sdk/plain";
import { isKnown } from "@/lib/values/compare";
import { mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { number, type Path, type Value } from "@/lib/values/value";
import { isOn } from "./names";

export type Update = Readonly<{ prior: Value; planned: Value; config: Value; needs: readonly Need[] }>;

/**
 * A container that needs only a new connection is known to be on the networks that its configuration asks for. Once it
 * has left one, the host can no longer show that another spelling means the same, so state's is kept.
 */
export function keepingNetworks(prior: Value, config: Value): Value {
  const names: Path = ["network_mode", "networks_advanced"];
  if (!names.every((name) => isKnown(valueAt(config, [name])!))) return config;
  return mapChildren(config, (child, name) => (names.includes(name) ? valueAt(prior, [name])! : child));
}

/** Leaves unknown what Docker hands out anew at a start or a new connection: addresses, and the ports that it picks. */
export async function planContainerUpdate(docker: DockerClient, { prior, planned, needs }: Update): Promise<Value> {
  const turnsOn = (name: string): boolean => isOn(planned, name) && !isOn(prior, name);
  if (needs.length === 0 && !turnsOn("must_run") && !turnsOn("start")) return planned;
  const [before, after] = [prior, planned].map((side) => toAttributes(containerSchema, side));
  const info = await inspectContainer(docker, before.id!);
  const isRunning = info?.State.Running === true;
  const starts = isRunning ? needs.includes("restart") : after.start && (after.must_run || !before.start);
  if (!starts && !needs.includes("reconnect")) return planned;

  const requested = info && (starts || isRunning) ? pairPorts(after.ports, requestedPorts(info)) : [];
  const isPicked = (at: number): boolean => requested[at] !== undefined && !requested[at].external;
  const ports = after.ports.map((port, at) => (isPicked(at) ? { ...port, external: UNKNOWN } : port));
  return withAttributes(containerSchema, planned, {
    network_data: UNKNOWN,
    ...(starts && { exit_code: UNKNOWN }),
    ...(ports.some((_, at) => isPicked(at)) && { ports }),
  });
}

const FORCE_UPDATE: Path = ["task_spec", 0, "force_update"];

const withPart = (value: Value, [step, ...rest]: Path, part: Value): Value =>
  step === undefined ? part : mapChildren(value, (child, at) => (at === step ? withPart(child, rest, part) : child));

/** Swarm starts new tasks when `force_update` rises. A configuration that sets it decides for itself when that is. */
export function planServiceUpdate({ prior, planned, config, needs }: Update): Value {
  if (!needs.includes("restart") || valueAt(config, FORCE_UPDATE)?.kind !== "null") return planned;
  const count = toPlain(valueAt(prior, FORCE_UPDATE)!) as number | undefined;
  return withPart(planned, FORCE_UPDATE, number((count ?? 0) + 1));
}
