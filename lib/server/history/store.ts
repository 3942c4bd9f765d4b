import { readFull, storeBlobs } from "@/lib/server/blobs";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Run, Workspace } from "@/lib/server/database/generated/client";
import { sealJson } from "@/lib/server/vault";
import type { EncodedState, NewState } from "./encoded-state";

export const heldBy = (workspaceId: string, serial: number): Prisma.ResourceRevisionWhereInput => ({
  workspaceId,
  fromSerial: { lte: serial },
  OR: [{ untilSerial: null }, { untilSerial: { gt: serial } }],
});

export async function readState({ id: workspaceId, lineage }: Workspace, serial: number): Promise<EncodedState> {
  const version = await db().stateVersion.findUnique({ where: { workspaceId_serial: { workspaceId, serial } } });
  if (!version) return { lineage, serial, records: [] };
  const revisions = await db().resourceRevision.findMany({ where: heldBy(workspaceId, serial) });
  const [outputs, ...records] = (
    await readFull([version.outputsHash, ...revisions.map(({ recordHash }) => recordHash)])
  ).map(String);
  return { lineage, serial, records, outputs };
}

/** Stores what differs from the current version as the next one. False if nothing does. */
export async function writeVersion(
  tx: Transaction,
  { id: runId, workspaceId }: Run,
  { records, outputs, secrets }: NewState,
): Promise<boolean> {
  const [outputsHash, ...hashes] = await storeBlobs(tx, [outputs, ...records]);
  const latest = await tx.stateVersion.findFirst({ where: { workspaceId }, orderBy: { serial: "desc" } });
  const current = await tx.resourceRevision.findMany({ where: { workspaceId, untilSerial: null } });

  const before = new Map(current.map(({ key, recordHash }) => [key, recordHash]));
  const rows = records.map(({ redacted: { key }, objectId }, index) => ({ key, objectId, recordHash: hashes[index] }));
  const after = new Map(rows.map(({ key, recordHash }) => [key, recordHash]));
  const ended = [...before.keys()].filter((key) => after.get(key) !== before.get(key));
  const begun = rows.filter(({ key, recordHash }) => before.get(key) !== recordHash);
  const sameOutputs = latest
    ? latest.outputsHash === outputsHash
    : "entries" in outputs.redacted && outputs.redacted.entries.length === 0;
  if (ended.length + begun.length === 0 && sameOutputs) return false;

  const serial = (latest?.serial ?? 0) + 1;
  for (const keys of batches(ended)) {
    await tx.resourceRevision.updateMany({
      where: { workspaceId, untilSerial: null, key: { in: keys } },
      data: { untilSerial: serial },
    });
  }
  await tx.resourceRevision.createMany({
    data: begun.map((row) => ({ ...row, workspaceId, fromSerial: serial })),
  });

  const changed = begun.filter(({ key }) => before.has(key)).length;
  const counts = { resourceCount: after.size, added: begun.length - changed, changed, removed: ended.length - changed };
  await tx.stateVersion.create({ data: { workspaceId, serial, runId, outputsHash, ...counts } });
  await tx.workspace.update({ where: { id: workspaceId }, data: { serial, sealedSecrets: sealJson(secrets) } });
  return true;
}
