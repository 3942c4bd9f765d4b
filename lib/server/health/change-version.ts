import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { keyedHash } from "@/lib/server/storage/vault";
import { listHostHealth } from "./hosts";

/**
 * A text that changes with the health, drift and runs of the workspaces that a reader may see, and with no other's.
 * A page reads it before its data, and gives it to `KeepLive`.
 */
export async function changeVersion(grant: Grant<"server.read" | "workspace.read">): Promise<string> {
  const workspaces = await db().workspace.aggregate({
    where: visibleTo(grant.actor),
    _count: true,
    _sum: { changeCount: true, revision: true },
  });
  const hosts = (await listHostHealth(grant)).map(({ seenAt, ...host }) => host);
  return keyedHash(JSON.stringify([workspaces, hosts]));
}
