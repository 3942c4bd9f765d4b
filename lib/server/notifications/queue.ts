import { plandock } from "@/lib/server/access/authorize";
import { roleIn } from "@/lib/server/access/permissions";
import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, RunStatus } from "@/lib/server/database/generated/client";
import { whyCannotApprove } from "@/lib/server/gate/approval-rule";
import { type Gate, readGate } from "@/lib/server/gate/gate";
import { withoutMentions } from "@/lib/server/ownership/mentions";
import { blockingRules, readStanding } from "@/lib/server/policies/standing";
import { enqueue } from "@/lib/server/queue/jobs";
import { emergencyOf } from "@/lib/server/runs/listing";
import { phrasesOf } from "@/lib/server/runs/sentences";
import { settings } from "@/lib/server/settings";
import { letterOf } from "./bodies";
import { queueEmail } from "./email";
import { EVENTS, type Notification, type RunMessageKind } from "./messages";

const MOST_REASONS = 5;

/** Writes to each person whose approval would count, other than whoever started the run. */
async function askApprovers(tx: Transaction, runId: string, message: Notification): Promise<void> {
  const { ballot } = await readGate(tx, runId);
  const ids = ballot.approverIds.filter((id) => id !== ballot.starterId && !whyCannotApprove(ballot, id));
  for (const { email } of await tx.user.findMany({ where: { id: { in: ids } } }))
    await queueEmail(tx, email, letterOf(message));
}

async function messageAbout(tx: Transaction, id: string, type: RunMessageKind): Promise<Notification> {
  const run = await tx.run.findUniqueOrThrow({ where: { id }, include: { workspace: true, createdBy: true } });
  const { workspace, number, commit, createdBy, approvedBy, summary } = run;
  const errors = run.diagnostics.filter(({ severity }) => severity === "error");
  // The undo's own error begins with its cause, and goes on with what `objects` has.
  const reasons = errors
    .slice(0, MOST_REASONS)
    .map(({ code, detail }) => (code === "undone" ? detail.split("\n")[0] : detail));
  return {
    type,
    timestamp: new Date().toISOString(),
    data: {
      id,
      url: `${settings().url}/runs/${id}`,
      workspace: workspace.name,
      number,
      message: run.message,
      commit,
      importedFrom: run.externalTool,
      createdBy: (createdBy ?? plandock).email,
      approvedBy,
      summary: summary && { add: summary.add, change: summary.change, destroy: summary.destroy },
      sentences: phrasesOf(run),
      blockedBy: blockingRules(await readStanding(tx, run, workspace)),
      error: errors[0]?.summary ?? null,
      undo: run.undo && { ...run.undo, reasons: withoutMentions(reasons) },
      emergency: emergencyOf(run),
    },
  };
}

/** Only writes rows, in the transaction that changes the status: no message is lost, and no receiver holds a run up. */
export async function queueNotifications(tx: Transaction, id: string, status: RunStatus): Promise<void> {
  const type = EVENTS[status];
  // A pull request's plan that fails is its author's business, and no alarm for the workspace.
  if (!type || (await tx.run.count({ where: { id, planOnly: true } }))) return;
  const message = await messageAbout(tx, id, type);
  await queueMessage(tx, { runs: { some: { id } } }, message);
  if (status === "planned" && settings().smtp) await askApprovers(tx, id, message);
}

/** Tells the targets that have asked, and writes to everyone who can see the workspace. */
export async function announceEmergency(tx: Transaction, { run, workspace }: Gate): Promise<void> {
  const message = await messageAbout(tx, run.id, "run.emergency-rollback");
  await queueMessage(tx, { id: workspace.id }, message);
  for (const person of await tx.user.findMany({ where: { disabled: false, accounts: { some: {} } } }))
    if (roleIn(workspace, person)) await queueEmail(tx, person.email, letterOf(message));
}

/** For each target that hears of one of these workspaces, and has asked for this kind of message. */
export async function queueMessage(
  tx: Transaction,
  workspace: Prisma.WorkspaceWhereInput,
  message: Notification,
): Promise<void> {
  const webhooks = await tx.webhook.findMany({ where: { OR: [{ workspaceId: null }, { workspace }] } });
  for (const { id } of webhooks.filter(({ kinds }) => kinds.includes(message.type)))
    await enqueue(tx, { kind: "delivery", lane: id, webhookId: id, message });
}
