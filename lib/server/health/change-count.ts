import type { Transaction } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";

/** Makes the open pages that show these workspaces load again: see `changeVersion`. */
export async function countChange(tx: Transaction, where: Prisma.WorkspaceWhereInput): Promise<void> {
  await tx.workspace.updateMany({ where, data: { changeCount: { increment: 1 } } });
}
