import type { ContainerInspectInfo } from "dockerode";
import { portKey } from "./request";
import type { Container } from "./schema";

type Port = Container["ports"][number];
type Binding = Readonly<{ HostIp?: string; HostPort?: string }>;

const sameSocket = (one: Port, other: Port): boolean => portKey(one) === portKey(other) && one.ip === other.ip;

/** For each wanted port, its own one among the offered. One with no external port goes with another that has none. */
export function pairPorts(wanted: readonly Port[], offered: readonly Port[]): (Port | undefined)[] {
  const free = new Set(offered);
  function take(port: Port, external: number | undefined): Port | undefined {
    const found = [...free].find((other) => sameSocket(port, other) && (other.external || 0) === (external || 0));
    if (found) free.delete(found);
    return found;
  }
  return wanted.map((port) => take(port, port.external)).map((found, at) => found ?? take(wanted[at], undefined));
}

const flatten = (bindings: Readonly<Record<string, readonly Binding[] | null>> | undefined): Port[] =>
  Object.entries(bindings ?? {})
    .flatMap(([key, list]) =>
      (list ?? []).map(({ HostIp, HostPort }) => ({
        internal: parseInt(key),
        protocol: key.split("/")[1] ?? "tcp",
        ip: HostIp || "0.0.0.0",
        external: Number(HostPort) || undefined,
      })),
    )
    .sort((one, other) => one.internal - other.internal);

/** The ports as they were asked for, without an external one where Docker picks it. */
export const requestedPorts = (info: ContainerInspectInfo): Port[] => flatten(info.HostConfig.PortBindings);

/** The ports in the order on record. An external one that Docker picks is new at every start. */
export function publishedPorts(prior: readonly Port[], info: ContainerInspectInfo): Port[] {
  const requested = requestedPorts(info);
  const picked = flatten(info.NetworkSettings.Ports).filter(
    (live) => !requested.some((port) => sameSocket(port, live) && port.external === live.external),
  );
  function published(port: Port, known: Port = port): Port {
    const at = port.external ? -1 : picked.findIndex((live) => sameSocket(port, live));
    return at < 0 ? known : { ...known, external: picked.splice(at, 1)[0].external };
  }
  const pairs = pairPorts(prior, requested);
  return [
    ...pairs.flatMap((port, at) => (port ? published(port, prior[at]) : [])),
    ...requested.filter((port) => !pairs.includes(port)).map((port) => published(port)),
  ];
}
