import type { Transaction } from "@/lib/server/database/client";
import type { AuditAction } from "./sentences";

/** A Grant fits this, so most callers pass theirs. */
export type AuditSubject = Readonly<{
  actor: Readonly<{ email: string; token?: Readonly<{ name: string }> }>;
  workspace?: Readonly<{ id: string; name: string }>;
  run?: Readonly<{ id: string }>;
}>;

export const commandLine: AuditSubject = { actor: { email: "plandock admin" } };

/** Takes the transaction of the change itself, so that neither is ever stored without the other. */
export async function audit(
  tx: Transaction,
  { actor, workspace, run }: AuditSubject,
  action: AuditAction,
  detail = "",
): Promise<void> {
  await tx.auditEntry.create({
    data: {
      actor: actor.email,
      token: actor.token?.name,
      action,
      workspace: workspace?.name,
      workspaceId: workspace?.id,
      runId: run?.id,
      detail,
    },
  });
}
