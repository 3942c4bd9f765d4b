// Rewrites the unencrypted copies that the database holds of a run and of a state.
import { isDeepStrictEqual } from "node:util";
import type { Undone } from "@/lib/engine/release/undo-report";
import type { DiagnosticView } from "@/lib/review/location";
import { maskReview } from "@/lib/review/masking";
import type { Review } from "@/lib/review/review";
import { summarisePlan } from "@/lib/review/summary/summary";
import type { Scrubber } from "@/lib/secrets/scrubber";
import { emptyWriteLog, transaction, type Transaction } from "@/lib/server/database/client";
import { Prisma, type ResourceRevision, type Run, type StateVersion } from "@/lib/server/database/generated/client";
import { runKinds } from "@/lib/server/runs/kinds";
import { sealLog } from "@/lib/server/runs/logs";
import { findable } from "@/lib/server/search/terms";
import { deleteBlobs, type NewBlob, readFull, readRedacted, storeBlobs } from "@/lib/server/storage/blobs";

/** The hash of the run's plan, with its review rewritten. `variables` replaces the encrypted half. */
export async function rewritePlan(
  tx: Transaction,
  { planHash, workspaceId }: Run,
  rewrite: (review: Review) => Review,
  variables?: string,
): Promise<string | null> {
  if (!planHash) return null;
  const [[full], [review]] = [await readFull([planHash], tx), await readRedacted<Review>([planHash], tx)];
  const blob = { full: variables ?? full, redacted: rewrite(review), series: `${workspaceId} plan` };
  return (await storeBlobs(tx, [blob]))[0];
}

/** Masks a run's review, findings, diagnostics, undo, variables and progress lines. */
export async function maskRun(tx: Transaction, run: Run, scrub: Scrubber): Promise<void> {
  const maskDiagnostic = ({ summary, detail, log, ...rest }: DiagnosticView): DiagnosticView =>
    sealLog({ ...rest, summary, detail: scrub(detail), log: log && scrub(log) });
  const planHash = await rewritePlan(tx, run, (review) => maskReview(review, scrub));
  const { summary, undo } = run;
  const maskUndone = ({ why, trouble, left, text, ...rest }: Undone): Undone => ({
    ...rest,
    why: why && scrub(why),
    trouble: trouble && scrub(trouble),
    left: left && scrub(left),
    text: scrub(text),
  });
  const findings = run.findings.map(({ message, port, ...rest }) => ({
    ...rest,
    message: scrub(message),
    fix: rest.rule ? scrub(rest.fix) : rest.fix,
    port: port && scrub(port),
  }));
  const [review] = planHash ? await readRedacted<Review>([planHash], tx) : [];
  const takesSnapshots = runKinds[run.kind].appliedHere && run.options.snapshots !== "none";
  const words = review && summarisePlan(review, { findings, outlook: run.outlook, takesSnapshots });
  const data = {
    planHash,
    ...(summary && words && { summary: { ...summary, words } }),
    ...(undo && { undo: { ...undo, objects: undo.objects.map(maskUndone) } }),
    findings,
    diagnostics: run.diagnostics.map(maskDiagnostic),
    variableOrigins: run.variableOrigins.map(({ text, ...variable }) =>
      text !== undefined && scrub(text) !== text ? { ...variable, masked: true } : { ...variable, text },
    ),
    updatedAt: run.updatedAt,
  };
  await tx.run.update({ where: { id: run.id }, data });
  for (const { id, data } of await tx.runEvent.findMany({ where: { runId: run.id } })) {
    const name = data.kind === "progress" ? "message" : "note";
    const text = data.kind === "progress" ? data.message : data.kind === "status" ? data.note : undefined;
    if (text && scrub(text) !== text)
      await tx.runEvent.update({ where: { id }, data: { data: { ...data, [name]: scrub(text) } } });
  }
}

export async function replaceRecord(
  tx: Transaction,
  { workspaceId, key, fromSerial, image, recordHash: old }: ResourceRevision,
  blob: NewBlob,
  scrub: Scrubber,
): Promise<void> {
  const [recordHash] = await storeBlobs(tx, [blob]);
  const isImageSecret = !!image && scrub(image.name) !== image.name;
  if (recordHash !== old || isImageSecret)
    await tx.resourceRevision.updateMany({
      where: { workspaceId, key, fromSerial },
      data: { recordHash, image: isImageSecret ? Prisma.DbNull : undefined },
    });
}

export async function replaceOutputs(
  tx: Transaction,
  { runId, workspaceId }: StateVersion,
  blob: NewBlob,
): Promise<void> {
  const [outputsHash] = await storeBlobs(tx, [{ ...blob, series: `${workspaceId} outputs` }]);
  await tx.stateVersion.update({ where: { runId }, data: { outputsHash } });
}

export async function maskSearchIndex(tx: Transaction, workspaceId: string, scrub: Scrubber): Promise<void> {
  for (const { key, facts: all } of await tx.address.findMany({ where: { workspaceId } })) {
    const facts = all.filter(({ text }) => scrub(text) === text);
    if (!isDeepStrictEqual(facts, all))
      await tx.address.updateMany({ where: { workspaceId, key }, data: { facts, ...findable(key, facts) } });
  }
}

/** Deletes the redacted copies that rewriting has left behind, and the pages of SQLite's log that still hold them. */
export async function deleteOldCopies(): Promise<void> {
  await transaction(async (tx) => {
    const unnamed = await tx.$queryRaw<{ hash: string }[]>`
      SELECT "hash" FROM "Blob" WHERE "redacted" IS NOT NULL
      EXCEPT SELECT "planHash" FROM "Run"
      EXCEPT SELECT "outputsHash" FROM "StateVersion"
      EXCEPT SELECT "recordHash" FROM "ResourceRevision"`;
    await deleteBlobs(
      tx,
      unnamed.map(({ hash }) => hash),
    );
  });
  await emptyWriteLog();
}
