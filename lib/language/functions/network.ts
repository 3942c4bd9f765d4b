import { t } from "@/lib/values/type";
import { fn, failFunction, rest } from "./define";
import { library } from "./libraries";
import { bigInteger, integer } from "./parameters";

/** `bits` is 32 or 128, and `length` is that of the prefix. */
type Network = Readonly<{ first: bigint; length: number; bits: number }>;

const size = ({ bits, length }: Network): bigint => 1n << BigInt(bits - length);

const IPV4 = /^(\d+)\.(\d+)\.(\d+)\.(\d+)$/;

/** Terraform reads "010" as ten, where the library would read octal. */
function ipv4Number(text: string): bigint | undefined {
  const bytes = IPV4.exec(text)?.slice(1).map(Number);
  return bytes?.every((byte) => byte < 256) ? BigInt(bytes.reduce((sum, byte) => sum * 256 + byte)) : undefined;
}

function ipv6Number(text: string): bigint | undefined {
  const { IPv6 } = library("ipaddr.js");
  return IPv6.isValid(text) ? BigInt(`0x${Buffer.from(IPv6.parse(text).toByteArray()).toString("hex")}`) : undefined;
}

function parseNetwork(text: string, argument?: number): Network {
  const parts = /^([\da-fA-F:.]+)\/(\d+)$/.exec(text);
  const bits = parts?.[1].includes(":") ? 128 : 32;
  const address = parts ? (bits === 32 ? ipv4Number : ipv6Number)(parts[1]) : undefined;
  const length = Number(parts?.[2]);
  if (address === undefined || length > bits) failFunction('a prefix such as "10.0.0.0/16" is required', argument);
  const hostBits = BigInt(bits - length);
  return { first: (address >> hostBits) << hostBits, length, bits };
}

const formatIpv4 = (address: number): string =>
  `${address >>> 24}.${(address >>> 16) & 255}.${(address >>> 8) & 255}.${address & 255}`;

function formatAddress(address: bigint, bits: number): string {
  if (bits === 32) return formatIpv4(Number(address));
  const bytes = Buffer.from(address.toString(16).padStart(bits / 4, "0"), "hex");
  return library("ipaddr.js")
    .fromByteArray([...bytes])
    .toString();
}

const formatNetwork = ({ first, length, bits }: Network): string => `${formatAddress(first, bits)}/${length}`;

function narrowed(network: Network, newbits: number, argument?: number): Network {
  if (newbits < 0 || network.length + newbits > network.bits)
    failFunction(`the prefix must grow to at most ${network.bits} bits`, argument);
  return { ...network, length: network.length + newbits };
}

export const networkFunctions = {
  cidrhost: fn({ prefix: t.string, hostnum: bigInteger("call") }, t.string, ({ prefix, hostnum }) => {
    const network = parseNetwork(prefix);
    const host = hostnum < 0n ? size(network) + hostnum : hostnum;
    if (host < 0n || host >= size(network)) failFunction("the network has no host with that number");
    return formatAddress(network.first + host, network.bits);
  }),
  cidrnetmask: fn({ prefix: t.string }, t.string, ({ prefix }) => {
    const network = parseNetwork(prefix);
    return network.bits === 32
      ? formatAddress(2n ** 32n - size(network), 32)
      : failFunction("only an IPv4 network has a netmask");
  }),
  cidrsubnet: fn(
    { prefix: t.string, newbits: integer("call"), netnum: bigInteger("call") },
    t.string,
    ({ prefix, newbits, netnum }) => {
      const subnet = narrowed(parseNetwork(prefix), newbits);
      if (netnum < 0n || netnum >= 1n << BigInt(newbits))
        failFunction("the subnet's number does not fit in the new bits");
      return formatNetwork({ ...subnet, first: subnet.first + netnum * size(subnet) });
    },
  ),
  cidrsubnets: fn({ prefix: t.string, newbits: rest(integer("argument")) }, t.list(t.string), ({ prefix, newbits }) => {
    const network = parseNetwork(prefix, 0);
    let free = network.first;
    return newbits.map((bits, index) => {
      if (bits < 1 || bits > 32) failFunction("it must be from 1 to 32", index + 1);
      const subnet = narrowed(network, bits, index + 1);
      const first = ((free + size(subnet) - 1n) / size(subnet)) * size(subnet);
      free = first + size(subnet);
      if (free > network.first + size(network)) failFunction("the network has no room left for this subnet", index + 1);
      return formatNetwork({ ...subnet, first });
    });
  }),
};
