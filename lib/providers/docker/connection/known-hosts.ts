import { createHash, createHmac } from "node:crypto";

export const fingerprintOf = (key: Buffer): string =>
  `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=+$/, "")}`;

function matches(pattern: string, name: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(pattern) ?? [];
  if (hash) return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash;
  const expression = pattern
    .replace(/[^\w*?]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".");
  return new RegExp(`^${expression}$`, "i").test(name);
}

export type KnownKey = Readonly<{ type: string; key: string; isRevoked: boolean }>;

/** The keys that a known_hosts file lists for a name, which is `host`, or `[host]:port` off port 22. */
export const knownKeys = (file: string, name: string): KnownKey[] =>
  file.split("\n").flatMap((line) => {
    const [, marker, hosts, type, key] = /^\s*(?:(@\S+)\s+)?([^#\s]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
    if (!key || marker === "@cert-authority") return [];
    const matching = hosts.split(",").filter((pattern) => matches(pattern.replace(/^!/, ""), name));
    const applies = matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"));
    return applies ? { type, key, isRevoked: marker === "@revoked" } : [];
  });
