import type { NetworkInspectInfo } from "dockerode";
import type { Change, PrepareContext } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { containerSchema } from "@/lib/providers/docker/container/schema";
import { relinks } from "@/lib/providers/docker/links/in-use";
import { network } from "@/lib/providers/docker/network/network";
import { toAttributes } from "@/lib/providers/sdk/plain";
import { failCall } from "@/lib/providers/sdk/validation";
import { mayChangeEngine } from "./awaited";
import { isWithin } from "./forms";
import type { Network } from "./network-rules";
import { known, readable } from "./rule";

/** A network that will be there after the apply. What is not yet known of it is undefined. */
type Future = Readonly<{ name?: string; id?: string; subnets?: readonly string[]; isBridge?: boolean }>;

/** These are no names of networks: Docker's own, and Podman's. */
const MODE = /^(bridge|default|host|none|private|pasta|slirp4netns|ns|container|nat)(:|$)/;

function planned(change: Change): Future {
  const object = readable(network.schema, change.planned!.value) as unknown as Network;
  const [name] = known([object], (one) => one.name);
  const [subnets] = known([object], ({ ipam_config }) => ipam_config.map(({ subnet = "" }) => subnet));
  // A driver that is left to Docker is unknown in a plan.
  const [driver = "bridge"] = known([object], (one) => one.driver);
  return { name, subnets, isBridge: driver === "bridge" };
}

const onHost = ({ Name, Id, IPAM, Driver }: NetworkInspectInfo): Future => ({
  name: Name,
  id: Id,
  isBridge: Driver === "bridge",
  subnets: (IPAM?.Config ?? []).map(({ Subnet = "" }) => Subnet),
});

const isNew = (type: string) => (change: Change) => change.type === type && !change.prior && change.planned;

/** The networks that a container joins, new or connected again, with the addresses that it asks for. */
function joinedBy(change: Change): { name: string; addresses: string[]; at: string }[] {
  const container = readable(containerSchema, change.planned!.value);
  const blocks = known([container], ({ networks_advanced }) => networks_advanced).flat();
  const addressesOf = (block: (typeof blocks)[number]): string[] =>
    known(["ipv4_address", "ipv6_address"] as const, (name) => block[name]);
  return [
    ...known([container], ({ network_mode }) => network_mode).map((name) => ({
      name,
      addresses: [],
      at: "network_mode",
    })),
    ...known(blocks, (block) => ({ name: block.name, addresses: addressesOf(block), at: "networks_advanced" })),
  ].filter(({ name }) => !MODE.test(name));
}

function checkJoins(change: Change, networks: readonly Future[]): void {
  for (const { name, addresses, at } of joinedBy(change)) {
    const found = networks.find((one) => one.name === name) ?? networks.find(({ id }) => id?.startsWith(name));
    if (!found && networks.every((one) => one.name))
      failCall(
        "There is no such network",
        `The host has no network ${name}, and this plan makes none. Correct the name, or declare it.`,
        [at],
      );
    const { subnets = [] } = found ?? {};
    if (subnets.length > 0 && addresses.some((address) => !subnets.some((subnet) => isWithin(address, subnet))))
      failCall("Docker would refuse this", `${at}: An address is outside the subnets of the network ${name}.`, [at]);
  }
}

function checkSubnets(made: Future, others: readonly Future[]): void {
  const taken = others.flatMap(({ isBridge, subnets = [] }) => (isBridge ? subnets : []));
  const overlaps = (subnet: string): boolean =>
    taken.some((other) => isWithin(subnet, other) || isWithin(other, subnet));
  // An engine ignores an IPv6 subnet unless the network has IPv6.
  if (made.isBridge && made.subnets?.some((subnet) => !subnet.includes(":") && overlaps(subnet)))
    failCall("Docker would refuse this", "ipam_config: The subnet overlaps that of another network on the host.", [
      "ipam_config",
    ]);
}

/** Refuses a network whose subnet is taken, and a container whose network will be missing or lacks its address. */
export async function checkNetworks(
  docker: DockerClient,
  changes: readonly Change[],
  context: PrepareContext,
  all: readonly Change[],
): Promise<void> {
  const containers = changes
    .filter((change) => isNew("docker_container")(change) || relinks(change))
    .filter((change) => joinedBy(change).length > 0);
  const made = changes.filter(isNew("docker_network"));
  if (containers.length + made.length === 0) return;
  const removed = all.flatMap(({ type, prior, planned }) =>
    type === "docker_network" && !planned ? toAttributes(network.schema, prior!.value).id : [],
  );
  const listed = await docker.call("list the networks", (api) => api.listNetworks());
  const lasting = listed.filter(({ Id }) => !removed.includes(Id)).map(onHost);
  const check = async (change: Change, work: () => void): Promise<unknown> =>
    mayChangeEngine(context.awaitedBy(change)) || context.about(change, async () => work());

  for (const change of made) {
    const own = planned(change);
    // One with its own name is a clash of names, or the remains of an apply that was cut off.
    const others = [...lasting, ...made.map(planned)].filter(({ name }) => name !== own.name);
    await check(change, () => checkSubnets(own, others));
  }
  // Another provider block may mean the same host.
  const networks = [...all.filter(isNew("docker_network")).map(planned), ...lasting];
  for (const change of containers) await check(change, () => checkJoins(change, networks));
}
