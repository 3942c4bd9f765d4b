import { isDeepStrictEqual } from "node:util";
import type { ContainerInspectInfo } from "dockerode";
import type { Container } from "./schema";

type Network = Container["networks_advanced"][number];
type Networking = Pick<Container, "network_mode" | "networks_advanced">;

const isDefault = (mode: string): boolean => ["", "default", "bridge"].includes(mode);

/** The networks that a container made from these arguments is on. With a block, it leaves the default bridge. */
export function networksOf({ network_mode: mode, networks_advanced: blocks }: Networking): Network[] {
  if (isDefault(mode)) return blocks.length > 0 ? blocks : [{ name: "bridge" }];
  return mode.startsWith("container:") || blocks.some(({ name }) => name === mode)
    ? blocks
    : [{ name: mode }, ...blocks];
}

/**
 * Whether a container is on just the networks that are wanted. `network_mode` is as good as a plain block, a network's
 * id is as good as its name, and a container answers to its own names with or without an alias.
 */
export function isOnNetworks(prior: Container, info: ContainerInspectInfo, wanted: Networking): boolean {
  const joined = info.NetworkSettings.Networks ?? {};
  const nameOf = (given: string): string =>
    Object.hasOwn(joined, given)
      ? given
      : (Object.keys(joined).find((name) => joined[name].NetworkID?.startsWith(given)) ?? given);
  const settings = ({ aliases = [], mac_address, ...rest }: Network): [string, unknown][] =>
    Object.entries({
      ...rest,
      name: undefined,
      aliases: aliases.filter((alias) => alias !== prior.name && alias !== prior.hostname),
      mac_address: mac_address?.toLowerCase(),
    }).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  const byName = (blocks: readonly Network[]): Map<string, Record<string, unknown>> =>
    new Map(blocks.map((block) => [nameOf(block.name), Object.fromEntries(settings(block))]));

  const expected = byName(networksOf(wanted));
  const actual = byName([...Object.keys(joined).map((name) => ({ name })), ...prior.networks_advanced]);
  // An import cannot tell a MAC address that was asked for from one that Docker chose, so it records neither.
  for (const [name, found] of actual)
    if (expected.get(name)?.mac_address) found.mac_address ??= joined[name]?.MacAddress;
  return isDeepStrictEqual(expected, actual);
}
