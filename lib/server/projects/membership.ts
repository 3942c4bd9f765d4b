import type { Transaction } from "@/lib/server/database/client";

/** The last place in the project of that name, which is made if there is none. */
export async function placeIn(
  tx: Transaction,
  name: string | null | undefined,
): Promise<{ projectId: string | null; position: number }> {
  if (!name) return { projectId: null, position: 0 };
  const { id } = await tx.project.upsert({ where: { name }, create: { name, promotedNames: [] }, update: {} });
  const { _max } = await tx.workspace.aggregate({ where: { projectId: id }, _max: { position: true } });
  return { projectId: id, position: (_max.position ?? 0) + 1 };
}
