import { REVERTED_BEFORE, type Setback } from "@/lib/review/findings/reverted-before";
import { db } from "@/lib/server/database/client";
import { Prisma, type Run } from "@/lib/server/database/generated/client";
import { openPlan } from "@/lib/server/runs/plans";

const MOST_SETBACKS = 10;

/** An undo after a crash or a shutdown says nothing against the release, and putting the host back reverts no run. */
function isSetback({
  undo,
  operation,
  version,
}: Run & Readonly<{ version: Readonly<{ serial: number }> | null }>): boolean {
  if (undo) return undo.cause === "failure" || undo.cause === "request";
  return operation?.kind === "revert" && !!version && operation.serial < version.serial - 1;
}

/** A workspace's latest undos and reverts, newest first, less what has since been applied again in spite of the warning. */
export async function readSetbacks(workspaceId: string): Promise<Setback[]> {
  const runs = await db().run.findMany({
    where: { workspaceId, OR: [{ undo: { not: Prisma.DbNull } }, { kind: "revert", status: "applied" }] },
    include: { version: { select: { serial: true } } },
    orderBy: { number: "desc" },
    take: MOST_SETBACKS,
  });
  const setbacks = runs.filter(isSetback);
  if (setbacks.length === 0) return [];
  const applied = await db().run.findMany({
    where: { workspaceId, status: "applied", number: { gt: setbacks.at(-1)!.number } },
    select: { number: true, findings: true },
  });
  return Promise.all(
    setbacks.map(async (run): Promise<Setback> => {
      const since = applied.flatMap(({ number, findings }) => (number > run.number ? findings : []));
      const accepted = new Set(since.flatMap(({ code, address }) => (code === REVERTED_BEFORE ? address : [])));
      const undone = run.undo && new Set(run.undo.objects.map(({ key }) => key));
      const changes = (await openPlan(run)).review.changes.filter(
        ({ key, block }) => (undone?.has(key) ?? true) && !accepted.has(key) && !accepted.has(block),
      );
      return { number: run.number, how: run.undo ? "undone" : "reverted", changes };
    }),
  );
}
