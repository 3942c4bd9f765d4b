import { randomUUID } from "node:crypto";
import type { DriftResult } from "@/lib/jobs/drift";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import { queueMessage } from "@/lib/server/notifications/queue";
import { settings } from "@/lib/server/settings";
import { keyedHash } from "@/lib/server/storage/vault";

export const CHECK_MINUTES = 5;

export type DriftClaim = Readonly<{ workspaceId: string; claimId: string }>;

const inMinutes = (minutes: number): Date => new Date(Date.now() + minutes * 60_000);

/** Takes a check that is due. Of the workers that try at once, the update lets one through. */
export async function claimDriftCheck(): Promise<DriftClaim | undefined> {
  const isDue = { dueAt: { lte: new Date() } };
  const check = await db().driftCheck.findFirst({
    where: { ...isDue, workspace: { applyingRunId: null, archived: false, serial: { gt: 0 } } },
    orderBy: { dueAt: "asc" },
  });
  if (!check) return undefined;
  const claim = { workspaceId: check.workspaceId, claimId: randomUUID() };
  // Should this worker die, the check falls due again.
  const { count } = await db().driftCheck.updateMany({
    where: { workspaceId: check.workspaceId, ...isDue },
    data: { claimId: claim.claimId, dueAt: inMinutes(CHECK_MINUTES + 1) },
  });
  return count === 1 ? claim : undefined;
}

/** Stores what a check of version `serial` found, and tells of what no earlier check had. */
export function finishDriftCheck(claim: DriftClaim, serial: number, result: DriftResult): Promise<void> {
  return transaction(async (tx) => {
    const check = await tx.driftCheck.findFirst({ where: claim, include: { workspace: true } });
    // What an apply is in the middle of is no drift. Its end asks for another check.
    if (!check || check.workspace.applyingRunId) return;

    const changes = result.status === "drifted" ? result.changes : [];
    const hashes = changes.map(({ key, kind, rows }) => keyedHash(JSON.stringify([key, kind, rows])));
    const announced = "reason" in result ? check.announced : hashes;
    const dueAt = check.everyMinutes ? inMinutes(check.everyMinutes) : null;
    const { count } = await tx.driftCheck.updateMany({
      where: claim,
      data: { claimId: null, checkedAt: new Date(), dueAt, serial, result, announced },
    });

    const addresses = changes.filter((_, index) => !check.announced.includes(hashes[index])).map(({ key }) => key);
    if (count === 0 || addresses.length === 0) return;
    const { id, name } = check.workspace;
    const data = { workspace: name, url: `${settings().url}/workspaces/${name}/drift`, addresses };
    await queueMessage(tx, id, { type: "workspace.drifted", timestamp: new Date().toISOString(), data });
  });
}

/** After an apply, what the last check found no longer holds, and neither will what one in flight finds. */
export async function recheckDrift(tx: Transaction, workspaceId: string): Promise<void> {
  await tx.driftCheck.updateMany({ where: { workspaceId }, data: { claimId: null, serial: null, dueAt: new Date() } });
}
