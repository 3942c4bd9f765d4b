import type { Transaction } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { walk } from "@/lib/server/database/walk";
import { runKinds } from "@/lib/server/runs/kinds";

export const plansEverything = ({ mode, targets, excludes, keepsToState }: Run["options"]): boolean =>
  mode === "normal" && targets.length + excludes.length === 0 && !keepsToState;

/** Work that was approved and applied whole no longer makes its authors those of the next change. */
export const wasAppliedWhole = ({ status, options, kind }: Pick<Run, "status" | "options" | "kind">): boolean =>
  status === "applied" && !runKinds[kind].editsState && plansEverything(options);

async function lastWholeApplyAt(tx: Transaction, workspaceId: string): Promise<Date | undefined> {
  const applied = walk((last: Pick<Run, "number" | "status" | "options" | "kind" | "createdAt"> | undefined, take) =>
    tx.run.findMany({
      where: { workspaceId, status: "applied", number: { lt: last?.number } },
      select: { number: true, status: true, options: true, kind: true, createdAt: true },
      orderBy: { number: "desc" },
      take,
    }),
  );
  for await (const runs of applied) if (runs.some(wasAppliedWhole)) return runs.find(wasAppliedWhole)!.createdAt;
}

/** Whoever has set or deleted a variable of the workspace, or of its sets, that no whole apply has used yet. */
export async function variableAuthors(tx: Transaction, workspaceId: string): Promise<string[]> {
  const since = await lastWholeApplyAt(tx, workspaceId);
  const variables = await tx.variable.findMany({ where: { workspaceId, updatedAt: { gt: since } } });
  const shared = await tx.sharedEdit.groupBy({ by: "userId", where: { workspaceId, at: { gt: since } } });
  return [...variables.map(({ updatedById }) => updatedById), ...shared.map(({ userId }) => userId)];
}
