import type { VariableType } from "@/lib/review/variables";
import { db } from "@/lib/server/database/client";
import { unseal } from "@/lib/server/vault";

export type WorkspaceVariable = Readonly<{ name: string; type: VariableType; text: string; sensitive: boolean }>;

/** With their secrets, for the worker. */
export async function readVariables(workspaceId: string): Promise<WorkspaceVariable[]> {
  const rows = await db().variable.findMany({ where: { workspaceId }, orderBy: { name: "asc" } });
  return rows.map(({ name, type, sensitive, sealedText }) => ({
    name,
    type,
    sensitive,
    text: String(unseal(sealedText)),
  }));
}
