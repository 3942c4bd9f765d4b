// What a container or a build printed may hold secrets that no scrubber knows of, so it is stored encrypted.
import type { Grant } from "@/lib/server/access/authorize";
import { allows, type WorkspacePermission } from "@/lib/server/access/permissions";
import { seal, unseal } from "@/lib/server/storage/vault";

/** A diagnostic or an event as the database holds it. */
export type Stored<Item> = Item & Readonly<{ sealedLog?: string }>;

export function sealLog<Item extends object>(item: Item & Readonly<{ log?: string }>): Stored<Item> {
  const { log, ...rest } = item;
  return (log ? { ...rest, sealedLog: Buffer.from(seal(log)).toString("base64") } : rest) as Stored<Item>;
}

/** A stored diagnostic or event, with its log for a reader who may see logs. */
export function openLog<Item extends object>(
  { role }: Grant<WorkspacePermission>,
  stored: Stored<Item> & Readonly<{ log?: string }>,
): Item {
  const { log, sealedLog, ...rest } = stored;
  if (!allows(role, "run.read-logs")) return rest as Item;
  return { ...rest, log: sealedLog ? String(unseal(Buffer.from(sealedLog, "base64"))) : log } as Item;
}
