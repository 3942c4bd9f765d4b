import type { EncodedState, NewState } from "@/lib/jobs/state";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Run, Workspace } from "@/lib/server/database/generated/client";
import { indexAddresses } from "@/lib/server/search/indexing";
import { readFull, storeBlobs } from "@/lib/server/storage/blobs";
import { retireUpdates } from "@/lib/server/updates/records";

export const heldBy = (workspaceId: string, serial: number): Prisma.ResourceRevisionWhereInput => ({
  workspaceId,
  fromSerial: { lte: serial },
  OR: [{ untilSerial: null }, { untilSerial: { gt: serial } }],
});

export async function readState({ id: workspaceId, lineage }: Workspace, serial: number): Promise<EncodedState> {
  const version = await db().stateVersion.findUnique({ where: { workspaceId_serial: { workspaceId, serial } } });
  if (!version) return { lineage, serial, records: [] };
  const revisions = await db().resourceRevision.findMany({ where: heldBy(workspaceId, serial) });
  const [outputs, ...records] = await readFull([version.outputsHash, ...revisions.map(({ recordHash }) => recordHash)]);
  return { lineage: version.lineage ?? lineage, serial, records, outputs };
}

/** Earlier versions keep the lineage that they were written with. */
async function changeLineage(tx: Transaction, workspaceId: string, lineage: string): Promise<void> {
  const workspace = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  if (workspace.lineage === lineage) return;
  await tx.stateVersion.updateMany({ where: { workspaceId, lineage: null }, data: { lineage: workspace.lineage } });
  await tx.workspace.update({ where: { id: workspaceId }, data: { lineage } });
}

/** Stores what differs from the current version as the next one. False if nothing does. */
export async function writeVersion(
  tx: Transaction,
  { id: runId, workspaceId }: Run,
  { records, outputs, ...state }: NewState,
): Promise<boolean> {
  const [outputsHash, ...hashes] = await storeBlobs(tx, [{ ...outputs, series: `${workspaceId} outputs` }, ...records]);
  const latest = await tx.stateVersion.findFirst({ where: { workspaceId }, orderBy: { serial: "desc" } });
  const current = await tx.resourceRevision.findMany({ where: { workspaceId, untilSerial: null } });

  const before = new Map(current.map((revision) => [revision.key, revision]));
  const rows = records.map(({ redacted, objectId, movedFrom, image }, index) => {
    const { key } = redacted;
    const earlier = before.get(movedFrom ?? key);
    // A container goes on running the image that it was made from, whatever becomes of the tag.
    const isSame = objectId && earlier?.objectId === objectId && !redacted.block.includes("docker_service.");
    const kept = isSame ? earlier.image : undefined;
    return { key, objectId, recordHash: hashes[index], movedFrom: earlier && movedFrom, image: kept ?? image };
  });
  // What is at a key that a record has moved away from is another record, however alike they are.
  const left = new Set(rows.flatMap(({ key, movedFrom }) => (movedFrom && movedFrom !== key ? [movedFrom] : [])));
  const begun = rows.filter(({ key, recordHash }) => left.has(key) || before.get(key)?.recordHash !== recordHash);
  const after = new Map(rows.map(({ key, recordHash }) => [key, recordHash]));
  const ended = current
    .filter(({ key, recordHash }) => left.has(key) || after.get(key) !== recordHash)
    .map(({ key }) => key);
  const sameOutputs = latest
    ? latest.outputsHash === outputsHash
    : "entries" in outputs.redacted && outputs.redacted.entries.length === 0;
  if (ended.length + begun.length === 0 && sameOutputs) return false;

  const serial = Math.max((latest?.serial ?? 0) + 1, state.serial);
  for (const keys of batches(ended)) {
    await tx.resourceRevision.updateMany({
      where: { workspaceId, untilSerial: null, key: { in: keys } },
      data: { untilSerial: serial },
    });
  }
  await tx.resourceRevision.createMany({
    data: begun.map((row) => ({ ...row, workspaceId, fromSerial: serial })),
  });
  await indexAddresses(tx, workspaceId, serial, records);
  await retireUpdates(tx, workspaceId);

  const changed = begun.filter(({ key, movedFrom }) => movedFrom || (before.has(key) && !left.has(key))).length;
  const counts = { resourceCount: after.size, added: begun.length - changed, changed, removed: ended.length - changed };
  await changeLineage(tx, workspaceId, state.lineage);
  await tx.stateVersion.create({ data: { workspaceId, serial, runId, outputsHash, ...counts } });
  await tx.workspace.update({ where: { id: workspaceId }, data: { serial } });
  return true;
}
