import ipaddr from "ipaddr.js";
import { isRange, isSwarmName, isWithin, SWARM_NAME } from "./forms";
import { any, known, rulesOf, unlessPodman } from "./rule";

export type Network = Readonly<{
  name: string;
  driver?: string;
  ingress?: boolean;
  ipv6?: boolean;
  options?: Readonly<Record<string, string>>;
  ipam_driver: string;
  ipam_config: readonly Readonly<{
    subnet?: string;
    ip_range?: string;
    gateway?: string;
    aux_address?: Readonly<Record<string, string>>;
  }>[];
}>;

const BUILT_IN_DRIVERS = ["bridge", "overlay", "macvlan", "ipvlan"];

const isBridge = ({ driver }: Network): boolean => (driver || "bridge") === "bridge";

const subnetsOf = ({ ipam_config }: Network): string[] => known(ipam_config, ({ subnet }) => subnet).filter(isRange);

/** Among the pools that Docker's own allocator takes up. It passes over an IPv6 one unless the network has IPv6. */
const anyPool = (network: Network, test: (pool: Network["ipam_config"][number]) => unknown): boolean =>
  network.ipam_driver === "default" &&
  any(
    network.ipam_config,
    (pool) => isRange(pool.subnet ?? "") && (network.ipv6 || !pool.subnet!.includes(":")) && test(pool),
  );

function hasHostBits(subnet: string): boolean {
  const [address] = ipaddr.parseCIDR(subnet);
  const family = address.kind() === "ipv4" ? ipaddr.IPv4 : ipaddr.IPv6;
  return String(family.networkAddressFromCIDR(subnet)) !== String(address);
}

export const networkRules = rulesOf<Network>([
  ["name", "It cannot be empty, or hold a space or any of # % ? \\.", ({ name }) => /^\.{0,2}$|[#%?\\\s]/.test(name)],
  [
    "name",
    "Docker keeps this name for a network of its own.",
    ({ name }) => /^(bridge|host|none|default|container:.*)$/.test(name),
  ],
  [
    "name",
    `An overlay network's must have ${SWARM_NAME}.`,
    ({ driver, name }) => driver === "overlay" && !isSwarmName(name),
  ],
  [
    "driver",
    "An engine has only its own network with this driver.",
    ({ driver }) => driver === "host" || driver === "null",
  ],
  [
    "driver",
    "The engine has no such network driver.",
    ({ driver }, engine) => driver && !BUILT_IN_DRIVERS.includes(driver) && engine.lacksDriver("Network", driver),
  ],
  [
    "driver",
    "An overlay network needs a Swarm manager. Run docker swarm init on the host.",
    ({ driver }, engine) => driver === "overlay" && engine.isNoManager(),
  ],
  ["ingress", "Only an overlay network can be the ingress.", (network) => network.ingress && isBridge(network)],
  [
    "options",
    "com.docker.network.bridge.name can have at most 15 characters.",
    (network) => isBridge(network) && (network.options?.["com.docker.network.bridge.name"] ?? "").length > 15,
  ],
  [
    "options",
    "com.docker.network.driver.mtu must be a number.",
    ({ options }) => !/^-?\d+$/.test(options?.["com.docker.network.driver.mtu"] ?? "0"),
  ],
  [
    "ipam_config",
    'Each block needs a subnet such as "10.1.0.0/24".',
    unlessPodman(({ ipam_config }) => any(ipam_config, ({ subnet = "" }) => !isRange(subnet))),
  ],
  [
    "ipam_config",
    'A subnet must be written with its first address, as "10.1.0.0/24" is.',
    async (network, engine) => anyPool(network, ({ subnet }) => hasHostBits(subnet!)) && (await engine.release()) >= 25,
  ],
  [
    "ipam_config",
    "gateway and aux_address must be inside the block's subnet.",
    (network) =>
      anyPool(network, ({ subnet, gateway, aux_address = {} }) =>
        [gateway, ...Object.values(aux_address)].some((address) => address && !isWithin(address, subnet!)),
      ),
  ],
  [
    "ipam_config",
    "ip_range must be a range inside the block's subnet.",
    async (network, engine) =>
      anyPool(network, ({ ip_range }) => ip_range && !isRange(ip_range)) ||
      (anyPool(network, ({ subnet, ip_range }) => ip_range && !isWithin(ip_range, subnet!)) &&
        (await engine.release()) >= 25),
  ],
  [
    "ipam_config",
    "A bridge network can have only one IPv4 subnet.",
    unlessPodman(
      (network) => isBridge(network) && subnetsOf(network).filter((subnet) => !subnet.includes(":")).length > 1,
    ),
  ],
]);
