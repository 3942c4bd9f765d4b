import type { ChangeView } from "@/lib/review/diff/changes";
import { REVERTED_BEFORE, type Setback } from "@/lib/review/findings/reverted-before";
import { db } from "@/lib/server/database/client";
import { Prisma, type Run } from "@/lib/server/database/generated/client";
import { openPlan } from "@/lib/server/runs/plans";

const MOST_SETBACKS = 10;
/** Each plan reads these, so they must not grow with a workspace's age. */
const MOST_RUNS = 500;

type Candidate = Pick<Run, "undo" | "operation"> & Readonly<{ version: Readonly<{ serial: number }> | null }>;

/** An undo after a crash or a shutdown says nothing against the release, and putting the host back reverts no run. */
function isSetback({ undo, operation, version }: Candidate): boolean {
  if (undo) return undo.cause === "failure" || undo.cause === "request";
  return operation?.kind === "revert" && !!version && operation.serial < version.serial - 1;
}

const changesOf = async (run: Pick<Run, "planHash">): Promise<readonly ChangeView[]> =>
  (await openPlan(run)).review.changes;

/** A workspace's latest undos and reverts, newest first. */
export async function readSetbacks(workspaceId: string): Promise<Setback[]> {
  const candidates = await db().run.findMany({
    where: { workspaceId, OR: [{ undo: { not: Prisma.DbNull } }, { kind: "revert", status: "applied" }] },
    select: { number: true, planHash: true, undo: true, operation: true, version: { select: { serial: true } } },
    orderBy: { number: "desc" },
    take: MOST_RUNS,
  });
  const setbacks = candidates.filter(isSetback).slice(0, MOST_SETBACKS);
  if (setbacks.length === 0) return [];
  const applied = await db().run.findMany({
    where: { workspaceId, status: "applied", number: { gt: setbacks.at(-1)!.number } },
    select: { number: true, planHash: true, findings: true },
    orderBy: { number: "asc" },
    take: MOST_RUNS,
  });
  const warned = applied.filter(({ findings }) => findings.some(({ code }) => code === REVERTED_BEFORE));
  const accepted = await Promise.all(warned.map(changesOf));
  return Promise.all(
    setbacks.map(async (run): Promise<Setback> => {
      const undone = run.undo && new Set(run.undo.objects.map(({ key }) => key));
      return {
        number: run.number,
        how: run.undo ? "undone" : "reverted",
        changes: (await changesOf(run)).filter(({ key }) => undone?.has(key) ?? true),
        accepted: accepted.filter((_, index) => warned[index].number > run.number).flat(),
      };
    }),
  );
}
