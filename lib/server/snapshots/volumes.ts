import { heldNames } from "@/lib/review/held-names";
import { db } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { usableBy } from "@/lib/server/hosts/connections";
import { readFull } from "@/lib/server/storage/blobs";
import { keyedHash } from "@/lib/server/storage/vault";
import { decodeRecord } from "@/lib/state/encoding";
import { isJsonObject } from "@/lib/values/json";

/** The name may be secret, so it is for a worker alone. */
export type ManagedVolume = Readonly<{ hostId: string; name: string }>;

/** The volume at an address, if the workspace still holds it on a host that it may use. */
export async function findVolume({ id: workspaceId, hostId }: Workspace, key: string): Promise<ManagedVolume> {
  const revision = await db().resourceRevision.findFirst({ where: { workspaceId, key, untilSerial: null } });
  const record = revision && decodeRecord(String((await readFull([revision.recordHash]))[0]));
  const name =
    revision?.objectId === "docker_volume" && record && isJsonObject(record.attributes) && record.attributes.id;
  if (typeof name !== "string") return refuse("not-found", "The workspace has no volume at this address.");
  const nameHash = keyedHash(heldNames(record!)[0].key);
  const held = await db().holding.findMany({
    where: { workspaceId, nameHash, address: key, host: usableBy(workspaceId) },
  });
  const holding =
    held.find((one) => one.hostId === hostId) ??
    held[0] ??
    refuse("conflict", "The workspace no longer holds this volume on any of its hosts.");
  return { hostId: holding.hostId, name };
}
