import type { Transaction } from "@/lib/server/database/client";
import type { Run, Variable } from "@/lib/server/database/generated/client";
import { runKinds } from "@/lib/server/runs/kinds";

export const plansEverything = ({ mode, targets, excludes, keepsToState }: Run["options"]): boolean =>
  mode === "normal" && targets.length + excludes.length === 0 && !keepsToState;

/** Work that was approved and applied whole no longer makes its authors those of the next change. */
export const wasAppliedWhole = ({ status, options, kind }: Pick<Run, "status" | "options" | "kind">): boolean =>
  status === "applied" && !runKinds[kind].editsState && plansEverything(options);

/** The workspace variables that have been set or deleted, and that no whole apply has used yet. */
export async function unappliedVariables(tx: Transaction, workspaceId: string): Promise<Variable[]> {
  const applied = await tx.run.findMany({
    where: { workspaceId, status: "applied" },
    select: { status: true, options: true, kind: true, createdAt: true },
    orderBy: { number: "desc" },
  });
  const since = applied.find(wasAppliedWhole)?.createdAt;
  return tx.variable.findMany({ where: { workspaceId, updatedAt: { gt: since } } });
}

export const variableAuthors = async (tx: Transaction, workspaceId: string): Promise<string[]> =>
  (await unappliedVariables(tx, workspaceId)).map(({ updatedById }) => updatedById);
