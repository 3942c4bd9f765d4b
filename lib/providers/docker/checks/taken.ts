import type { Change, PrepareContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { containerSchema } from "@/lib/providers/docker/container/schema";
import { Host, type HostObject, type HostPort } from "@/lib/providers/docker/host";
import { textOf } from "@/lib/providers/docker/links/names";
import { isExclusive, kindOf } from "@/lib/providers/docker/ownership/names";
import { failCall } from "@/lib/providers/sdk/validation";
import { mayChangeEngine } from "./awaited";
import { known, readable } from "./rule";

const EVERY_INTERFACE = "0.0.0.0";

/** The host's ports that a new container asks for by number. */
function portsOf({ type, planned }: Change): HostPort[] {
  if (type !== "docker_container") return [];
  const [ports = []] = known([readable(containerSchema, planned!.value)], (container) =>
    container.start && !/^(host|none)$/.test(container.network_mode) ? container.ports : [],
  );
  return known(ports, ({ external, ip, protocol }) =>
    external ? { port: external, ip: ip || EVERY_INTERFACE, protocol: protocol.toLowerCase() } : undefined,
  );
}

const clash = (one: HostPort, other: HostPort): boolean =>
  one.port === other.port &&
  one.protocol === other.protocol &&
  (one.ip === other.ip || ([one.ip, other.ip].includes(EVERY_INTERFACE) && !(one.ip + other.ip).includes(":")));

function failTaken(change: Change, others: readonly HostObject[]): void {
  const name = textOf(change.planned!.value, "name");
  if (others.some((other) => other.name === name)) {
    const detail = `Another ${kindOf(change.type)} is named ${name}. Choose another name, or remove that one.`;
    failCall("The name is taken", detail, ["name"]);
  }
  const held = others.flatMap(({ ports = [] }) => ports);
  const taken = portsOf(change).find((port) => held.some((other) => clash(port, other)));
  if (!taken) return;
  const detail = `Another container publishes ${taken.port}/${taken.protocol}. Choose another port, or stop that one.`;
  failCall("The port is taken", detail, ["ports"]);
}

/** Refuses a replacement that needs a name or a port which an object outside the apply has. */
export async function checkNamesAndPorts(
  docker: DockerClient,
  changes: readonly Change[],
  context: PrepareContext,
  all: readonly Change[],
): Promise<void> {
  const host = new Host(docker);
  const removed = new Set(all.flatMap(({ prior, planned }) => (planned ? [] : textOf(prior?.value, "id"))));
  for (const change of changes) {
    const { type, replaces } = change;
    // Docker hands a volume of the same name over.
    if (!replaces || !isExclusive(type) || type === "docker_volume") continue;
    const isRenamed = textOf(replaces.value, "name") !== textOf(change.planned!.value, "name");
    if ((!isRenamed && portsOf(change).length === 0) || mayChangeEngine(context.awaitedBy(change))) continue;
    const others = (await host.objects(type)).filter(({ id }) => !removed.has(id));
    await context.about(change, async () => failTaken(change, others));
  }
}
