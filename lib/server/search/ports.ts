import type { PublishedPort } from "@/lib/providers/docker/health/health";

/** A port of the host, as a URL, `docker run -p` or `docker ps` writes it. */
export type PortQuery = Readonly<{ ip?: string; external: number; internal?: number; protocol?: string }>;

const PORT =
  /^(?:(?<ip>localhost|\d+(?:\.\d+){3}|\[[\da-f:.]+\]|::)?:)?(?<external>\d{1,5})(?:(?::|->|→)(?<internal>\d{1,5}))?(?:\/(?<protocol>tcp|udp|sctp))?$/;

export function parsePort(word: string): PortQuery | undefined {
  const { ip, external, internal, protocol } = PORT.exec(word)?.groups ?? {};
  if (!external) return undefined;
  return { ip: ip?.replace(/[[\]]/g, ""), external: +external, internal: internal ? +internal : undefined, protocol };
}

export const isEveryAddress = (ip?: string | null): boolean => !ip || ip === "0.0.0.0" || ip === "::";

export function formatPort({ ip, external, internal, protocol }: PublishedPort): string {
  const address = isEveryAddress(ip) ? "" : ip!.includes(":") ? `[${ip}]:` : `${ip}:`;
  return `${address}${external}:${internal}${protocol === "tcp" ? "" : `/${protocol}`}`;
}
