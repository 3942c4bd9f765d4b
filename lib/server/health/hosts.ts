import type { DiskUse } from "@/lib/providers/docker/health/disk";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { db } from "@/lib/server/database/client";
import type { Host } from "@/lib/server/database/generated/client";

/** A follower hears from its host every 15 s. */
const STALE_MS = 50_000;

/** A host is `unknown` while no worker follows it, and before the first has tried. */
export const reachabilities = ["reachable", "unreachable", "unknown"] as const;
export type Reachability = (typeof reachabilities)[number];

export function reachabilityOf({ seenAt, failure }: Pick<Host, "seenAt" | "failure">): Reachability {
  if (failure) return "unreachable";
  return seenAt && Math.abs(Date.now() - seenAt.getTime()) < STALE_MS ? "reachable" : "unknown";
}

export type HostHealth = Readonly<{
  id: string;
  name: string;
  reachability: Reachability;
  /** When it last answered. */
  seenAt: string | null;
  engineVersion: string | null;
  /** Only for admins, since it has the host's address. */
  failure: string | null;
  /** Only for admins, since it counts what every workspace has there. */
  disk: (DiskUse & Readonly<{ measuredAt: string }>) | null;
}>;

const totalsOf = ({ volumeSizes, ...totals }: NonNullable<Host["disk"]>): HostHealth["disk"] => totals;

/** Every host for an admin, and for anyone else those of the workspaces that they may see. */
export async function listHostHealth({ actor, role }: Grant<"server.read" | "workspace.read">): Promise<HostHealth[]> {
  const isAdmin = allows(role, "server.settings");
  const some = visibleTo(actor);
  const hosts = await db().host.findMany({
    where: isAdmin ? {} : { OR: [{ workspaces: { some } }, { guests: { some } }] },
    omit: { sealedCredentials: true },
    orderBy: { createdAt: "asc" },
  });
  return hosts.map((host) => ({
    id: host.id,
    name: host.name,
    reachability: reachabilityOf(host),
    seenAt: host.seenAt?.toISOString() ?? null,
    engineVersion: host.engineVersion,
    failure: isAdmin ? host.failure : null,
    disk: isAdmin && host.disk ? totalsOf(host.disk) : null,
  }));
}
