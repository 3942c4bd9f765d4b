import { parseGitUrl } from "@/lib/server/git/url";

/** `origin` has the protocol, the host and the port, and for SSH the user. */
export type Address = Readonly<{ origin: string; segments: readonly string[] }>;

const DEFAULT_PORTS = { https: "443", http: "80", ssh: "22" };

/** A server may read any of these as a step out of the folder that was listed. */
const mayClimb = (segment: string): boolean => /^\.\.?(;|$)|%(2[ef5]|5c)|\\/i.test(segment);

/** Reads a URL that has no query, or git's `user@host:path`. The path may be empty. */
export function parseAddress(text: string): Address | undefined {
  const [, start, path = ""] = /^(\w+:\/\/[^/]*|[^/:]*:)\/?(.*)$/.exec(text) ?? [];
  const url = start ? parseGitUrl(`${start}/x`) : undefined;
  const segments = path.split("/").filter(Boolean);
  if (!url || /[?#\s]/.test(path) || segments.some(mayClimb)) return undefined;
  const { protocol, host, port } = url;
  const user = protocol === "ssh" ? `${/([^/]*)@/.exec(start)?.[1] ?? "git"}@` : "";
  const shownPort = port && port !== DEFAULT_PORTS[protocol] ? `:${port}` : "";
  return { origin: `${protocol}://${user}${host.toLowerCase()}${shownPort}`, segments };
}

export const formatAddress = ({ origin, segments }: Address): string => [origin, ...segments].join("/");

/** A repository is the same with and without `.git`. */
const stepsOf = ({ segments }: Address): string[] =>
  segments.map((segment, index) => (index === segments.length - 1 ? segment.replace(/\.git$/, "") : segment));

function covers(listed: Address, wanted: Address): boolean {
  const [outer, inner] = [stepsOf(listed), stepsOf(wanted)];
  if (listed.origin !== wanted.origin) return false;
  return outer.length === inner.length
    ? outer.every((step, index) => step === inner[index])
    : listed.segments.every((segment, index) => segment === wanted.segments[index]);
}

/** The longest listed address that `wanted` is at or under, by whole segments of the path. */
export const findListed = <Source extends Readonly<{ address: string }>>(
  sources: readonly Source[],
  wanted: Address,
): Source | undefined =>
  sources
    .filter(({ address }) => covers(parseAddress(address)!, wanted))
    .sort((one, other) => other.address.length - one.address.length)[0];
