import { isIP, isIPv4, isIPv6 } from "node:net";
import type { Container } from "@/lib/providers/docker/container/schema";
import { isPort } from "./forms";
import { any, type Rule, rulesOf, unlessPodman } from "./rule";

const MAC_ADDRESS = /^([0-9a-f]{2}([:-][0-9a-f]{2}){5}|[0-9a-f]{4}(\.[0-9a-f]{4}){2})$/i;

const isSidecar = ({ network_mode }: Container): boolean => network_mode.startsWith("container:");

const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : !!value);

/** How a container is reached, and what it reaches. */
export const connectionRules = rulesOf<Container>([
  [
    "ports",
    "A port must be between 0 and 65535.",
    ({ ports }) => any(ports, (port) => !isPort(port.internal) || !isPort(port.external)),
  ],
  [
    "ports",
    "The protocol must be tcp, udp or sctp.",
    ({ ports }) => any(ports, ({ protocol }) => !/^(tcp|udp|sctp|)$/i.test(protocol)),
  ],
  // Older engines take what they cannot read for every interface.
  ["ports", "ip must be an IP address.", ({ ports }) => any(ports, ({ ip }) => ip && !isIP(ip))],
  [
    "host",
    'Each block needs a host, and an IP address or "host-gateway" as its ip.',
    ({ host }) => any(host, (entry) => !entry.host || !(isIP(entry.ip.trim()) || entry.ip === "host-gateway")),
  ],
  [
    "dns",
    "Each server must be given by its IP address.",
    async ({ dns = [] }, engine) => !dns.every(isIP) && (await engine.release()) >= 26,
  ],
  ["hostname", "It can have at most 64 characters.", ({ hostname = "" }) => Buffer.byteLength(hostname) > 64],
  ["network_mode", 'Write "container:NAME".', ({ network_mode }) => network_mode === "container:"],
  ...(["hostname", "dns", "host", "ports", "publish_all_ports"] as const).map((name): Rule<Container> => [
    name,
    "A container that shares another's network cannot set this. Set it on the other container.",
    unlessPodman((container) => isSidecar(container) && isSet(container[name])),
  ]),
  [
    "networks_advanced",
    'A container with network_mode "host" or "none" can join no network.',
    ({ network_mode: mode, networks_advanced }) =>
      /^(host|none)$/.test(mode) && any(networks_advanced, ({ name }) => name !== mode),
  ],
  [
    "networks_advanced",
    'The network "host" cannot be joined. Set network_mode = "host" instead.',
    ({ networks_advanced, network_mode }) =>
      network_mode !== "host" && any(networks_advanced, ({ name }) => name === "host"),
  ],
  [
    "networks_advanced",
    'The network "bridge" takes no aliases or addresses. Use a network of your own.',
    unlessPodman(({ networks_advanced }) =>
      any(
        networks_advanced,
        (block) => block.name === "bridge" && (isSet(block.aliases) || block.ipv4_address || block.ipv6_address),
      ),
    ),
  ],
  [
    "networks_advanced",
    "An address must be an IP address of its own kind, with no prefix length.",
    ({ networks_advanced: networks }) =>
      any(networks, ({ ipv4_address }) => ipv4_address && !isIPv4(ipv4_address)) ||
      any(networks, ({ ipv6_address }) => ipv6_address && !isIPv6(ipv6_address)) ||
      any(networks, ({ link_local_ips = [] }) => !link_local_ips.every(isIP)),
  ],
  [
    "networks_advanced",
    'mac_address must look like "02:42:ac:11:00:02".',
    ({ networks_advanced }) =>
      any(networks_advanced, ({ mac_address }) => mac_address && !MAC_ADDRESS.test(mac_address)),
  ],
]);
