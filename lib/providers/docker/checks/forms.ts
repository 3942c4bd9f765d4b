// The forms that Docker demands of names, paths and addresses.
import { isIP } from "node:net";
import { posix } from "node:path";
import ipaddr from "ipaddr.js";
import { parseDuration } from "@/lib/providers/sdk/duration";

export const PLAIN_NAME =
  "two or more letters, digits, dots, dashes and underscores, and start with a letter or a digit";
export const isPlainName = (name: string): boolean => /^[a-zA-Z0-9][\w.-]+$/.test(name);

export const SWARM_NAME =
  "at most 63 letters, digits, dashes and underscores, and start and end with a letter or a digit";
export const isSwarmName = (name: string): boolean => /^[a-zA-Z0-9]([\w-]{0,61}[a-zA-Z0-9])?$/.test(name);

export const isAbsolute = (path: string): boolean => /^([/\\]|[a-zA-Z]:)/.test(path);
export const cleanPath = (path: string): string => posix.join(path, ".");
export const isMountPoint = (path: string): boolean => isAbsolute(path) && cleanPath(path) !== "/";

export const isPort = (port = 0): boolean => port >= 0 && port <= 65535;

/** Docker takes zero for "unset". */
export const isUnderMillisecond = (duration = "0s"): boolean => {
  const nanoseconds = parseDuration(duration);
  return nanoseconds !== 0 && nanoseconds < 1e6;
};

export function isRange(text: string): boolean {
  const [address, bits = "", ...rest] = text.split("/");
  return isIP(address) > 0 && /^\d+$/.test(bits) && rest.length === 0 && ipaddr.isValidCIDR(text);
}

/** Whether an address, or all of a range, is in the range `subnet`. */
export function isWithin(inner: string, subnet: string): boolean {
  if (!isRange(subnet) || !(isIP(inner) || isRange(inner))) return false;
  const [[base, bits], [address, innerBits]] = [ipaddr.parseCIDR(subnet), inner.split("/")];
  return (
    ipaddr.parse(address).kind() === base.kind() &&
    ipaddr.parse(address).match(base, bits) &&
    Number(innerBits ?? bits) >= bits
  );
}

export const IMAGE_NAME = "[registry/]repository[:tag], with the repository in lower case";

const REGISTRY = /^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*|\[[0-9a-f:]+\])(:\d+)?$/i;
const PATH_PART = /^[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*$/;
const DIGEST = /^(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$/;

/** An image's id has this form too. */
export function isImageName(name: string): boolean {
  const [tagged, ...digests] = name.split("@");
  const [path, tag = "latest", ...moreTags] = tagged.split(/:(?=[^/]*$)/);
  const parts = path.split("/");
  // Newer engines take "Team/app" for an image on a host named Team, which is never what is meant.
  const hasRegistry = parts.length > 1 && /[.:]/.test(parts[0]) && REGISTRY.test(parts[0]);
  const repository = hasRegistry ? parts.slice(1) : parts;
  return (
    repository.join("/").length <= 255 &&
    repository.every((part) => PATH_PART.test(part)) &&
    moreTags.length === 0 &&
    /^\w[\w.-]{0,127}$/.test(tag) &&
    digests.length <= 1 &&
    digests.every((digest) => DIGEST.test(digest))
  );
}

/** A name that can be given to an image, which a digest or an id cannot. */
export const isTagName = (name: string): boolean => isImageName(name) && !/@|^sha256:|^[0-9a-f]{64}$/.test(name);
