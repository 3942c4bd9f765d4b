import { z } from "zod";
import type { Workspace } from "@/lib/server/database/generated/client";

export const lockSchema = z.object({
  reason: z.string().trim().min(1, "Say why it is locked.").max(500),
  // An empty field means until someone unlocks it.
  hours: z.preprocess((hours) => hours || undefined, z.coerce.number().positive().max(8760).optional()),
});

export type Lock = Readonly<{ by: string; reason: string; until: string | null }>;

/** Nothing clears a lock that has expired: it just counts no more. */
export function lockOf({ lockedBy, lockReason, lockedUntil }: Workspace): Lock | null {
  if (!lockedBy || (lockedUntil && lockedUntil <= new Date())) return null;
  return { by: lockedBy, reason: lockReason ?? "", until: lockedUntil?.toISOString() ?? null };
}
