import { REVERTED_BEFORE, type Setback } from "@/lib/review/findings/reverted-before";
import type { Review } from "@/lib/review/review";
import { db } from "@/lib/server/database/client";
import { Prisma, type Run } from "@/lib/server/database/generated/client";
import { readRedacted } from "@/lib/server/storage/blobs";

const MOST_SETBACKS = 10;
/** Each plan reads these, so they must not grow with a workspace's age. */
const MOST_RUNS = 500;

type Candidate = Pick<Run, "undo" | "operation"> & Readonly<{ version: Readonly<{ serial: number }> | null }>;

/** An undo after a crash or a shutdown says nothing against the release, and putting the host back reverts no run. */
function isSetback({ undo, operation, version }: Candidate): boolean {
  if (undo) return undo.cause === "failure" || undo.cause === "request";
  return operation?.kind === "revert" && !!version && operation.serial < version.serial - 1;
}

/** A workspace's latest undos and reverts, with what has been accepted since, oldest first. */
export async function* readSetbacks(workspaceId: string): AsyncGenerator<Setback> {
  const candidates = await db().run.findMany({
    where: { workspaceId, OR: [{ undo: { not: Prisma.DbNull } }, { kind: "revert", status: "applied" }] },
    select: { number: true, planHash: true, undo: true, operation: true, version: { select: { serial: true } } },
    orderBy: { number: "desc" },
    take: MOST_RUNS,
  });
  const setbacks = candidates.filter(isSetback).slice(0, MOST_SETBACKS);
  if (setbacks.length === 0) return;
  const applied = await db().run.findMany({
    where: { workspaceId, status: "applied", number: { gt: setbacks.at(-1)!.number } },
    select: { number: true, planHash: true, findings: true },
    orderBy: { number: "asc" },
    take: MOST_RUNS,
  });
  const warned = applied.filter(({ findings }) => findings.some(({ code }) => code === REVERTED_BEFORE));
  // The sort is stable, so a revert that was warned of is accepted before it rejects anything.
  const runs = [
    ...warned.map((run) => ({ ...run, undo: null, how: "accepted" as const })),
    ...setbacks.map((run) => ({ ...run, how: run.undo ? ("undone" as const) : ("reverted" as const) })),
  ].sort((one, other) => one.number - other.number);
  for (const { number, how, undo, planHash } of runs) {
    const undone = undo && new Set(undo.objects.map(({ key }) => key));
    const [{ changes }] = await readRedacted<Review>([planHash!]);
    yield { number, how, changes: changes.filter(({ key }) => undone?.has(key) ?? true) };
  }
}
