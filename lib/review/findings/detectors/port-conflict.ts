import { findClashes, type Rival } from "@/lib/review/findings/claims";
import { type Detector, itemsAt, textAt } from "@/lib/review/findings/detector";
import { isEveryInterface } from "@/lib/review/findings/privileges";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";

type Socket = Readonly<{ key: string; ip: string; protocol: string; port?: Value }>;

const FIXES: Record<Rival["kind"], string> = {
  host: "Choose another port, or stop what has this one.",
  stranger: "Choose another port.",
  plan: "Give each a port of its own.",
  old: "Remove create_before_destroy from it and from what depends on it, or publish the port from a proxy in front.",
};

function socketOf(block: Value, name: string, ip: string | undefined): Socket[] {
  const [port, protocol] = [textAt(block, name), textAt(block, "protocol")?.toLowerCase()];
  if (!Number(port) || !protocol || ip === undefined) return [];
  return [{ key: `${port}/${protocol}`, ip, protocol, port: valueAt(block, [name]) }];
}

function socketsOf(type: string, resource: Value, isNew: boolean): Socket[] {
  if (type === "docker_service") {
    // In host mode, which node takes the port is up to Swarm.
    const ports = itemsAt(resource, "endpoint_spec", 0, "ports").filter(
      (port) => textAt(port, "publish_mode") !== "host",
    );
    return ports.flatMap((port) => socketOf(port, "published_port", "0.0.0.0"));
  }
  const runs = textAt(resource, "start") !== "false" && (isNew || textAt(resource, "must_run") !== "false");
  if (!runs || /^(host|none)$/.test(textAt(resource, "network_mode") ?? "")) return [];
  return itemsAt(resource, "ports").flatMap((port) => socketOf(port, "external", textAt(port, "ip")));
}

const overlap = ({ ip: one }: Socket, { ip: other }: Socket): boolean =>
  one === other || !one || !other || (one.includes(":") === other.includes(":") && [one, other].some(isEveryInterface));

export const portConflict: Detector = {
  code: "port-conflict",
  severity: "error",
  async inspect(context) {
    const clashes = await findClashes<Socket>(context, {
      types: ["docker_container", "docker_service"],
      planned: socketsOf,
      onHost: ({ ports = [] }) => ports.map(({ ip, port, protocol }) => ({ key: `${port}/${protocol}`, ip, protocol })),
      overlap,
    });
    return clashes.map(({ change, claim, rival }) => ({
      about: [change],
      at: change.address.type === "docker_service" ? "endpoint_spec" : "ports",
      message: `The port ${context.mention(claim.port!)}/${claim.protocol} is taken by ${rival.name}.`,
      fix: FIXES[rival.kind],
    }));
  },
};
