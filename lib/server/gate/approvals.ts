import { erasesData } from "@/lib/review/findings/finding";
import { type Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction, type Transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { logExceptions } from "@/lib/server/policies/exceptions";
import { startApply } from "@/lib/server/runs/apply";
import { type EventData, recordEvents, recordNotes } from "@/lib/server/runs/events";
import { runKinds } from "@/lib/server/runs/kinds";
import { nameState } from "@/lib/server/runs/state-names";
import { advance } from "@/lib/server/runs/status";
import { acknowledgeErrors } from "./acknowledge";
import { whyCannotApprove } from "./approval-rule";
import { approversOf, type Gate, readGate, whyBlocked, whyCannotApply, whyHeld, whyUnapproved } from "./gate";
import { dropOwnObjections, objectionsTo } from "./objections";

type Reviewer = Grant<"run.approve" | "run.dismiss">;
type ReviewAction = Extract<EventData, { kind: "review" }>["action"];

/** Approvals change only while a run waits, so those of an applied run are the ones that let it through. */
function whileWaiting(grant: Reviewer, work: (tx: Transaction, gate: Gate) => Promise<void>): Promise<void> {
  return transaction(async (tx) => {
    const gate = await readGate(tx, grant.run.id);
    if (gate.run.planOnly) refuse("conflict", "This run is plan-only, so it takes no approvals.");
    if (gate.run.status !== "planned")
      refuse("conflict", `This run ${nameState(gate.run).phrase}, and no longer waits for approval.`);
    await work(tx, gate);
  });
}

async function record(tx: Transaction, grant: Reviewer, action: ReviewAction, note?: string): Promise<void> {
  await recordEvents(tx, grant.run.id, [{ kind: "review", action, by: grant.actor.email, note }]);
  await audit(tx, grant, `run.${action}`, [`plan ${grant.run.digest}`, note].filter(Boolean).join(": "));
}

function requireDigest({ run }: Gate, digest: string): void {
  if (digest !== run.digest)
    refuse("conflict", "This is not the plan that you were shown. Reload and review it again.");
}

/** Does `work`, and logs it on each other waiting run that gains or loses a request by it, so that their pages follow. */
async function tellingOtherRuns(
  tx: Transaction,
  { actor, run }: Reviewer,
  work: () => Promise<unknown>,
): Promise<void> {
  const others = await tx.run.findMany({
    where: { workspaceId: run.workspaceId, status: "planned", id: { not: run.id } },
    select: { id: true, status: true, workspaceId: true },
  });
  const before = await objectionsTo(tx, others);
  await work();
  const notes: [string, string][] = [];
  for (const [id, after] of await objectionsTo(tx, others)) {
    const added = after.find((one) => !before.get(id)!.some((old) => old.id === one.id));
    if (!added && after.length === before.get(id)!.length) continue;
    const note = added
      ? `A request for changes on run ${added.madeOn.number} holds for this run too: ${added.reason}`
      : `A request for changes was ended on run ${run.number}, and so for this run too.`;
    notes.push([id, note]);
  }
  await recordNotes(tx, actor.email, notes);
}

/** An external plan has no apply to wait for: it ends as soon as it could have been applied. */
async function releaseIfApproved(tx: Transaction, grant: Reviewer): Promise<void> {
  const gate = await readGate(tx, grant.run.id);
  if (whyBlocked(gate) ?? whyHeld(gate) ?? whyUnapproved(gate)) return;
  await logExceptions(tx, gate.run.id, gate.policy);
  const approvedBy = approversOf(gate);
  await advance(tx, gate.run, "release", { data: { approvedBy }, note: "It may now be applied elsewhere." });
  await audit(tx, grant, "run.release", `plan ${gate.run.digest}, approved by ${approvedBy.join(", ")}`);
}

/** `applies` is false if the button did not say that it would start the apply, as when two approve at once. */
export function approveRun(
  grant: Grant<"run.approve">,
  {
    digest,
    acceptsDataLoss,
    acceptsErrors = false,
    applies = true,
  }: Readonly<{ digest: string; acceptsDataLoss: boolean; acceptsErrors?: boolean; applies?: boolean }>,
): Promise<void> {
  return whileWaiting(grant, async (tx, gate) => {
    const obstacle = whyCannotApprove(gate.ballot, grant.actor.id);
    if (obstacle) refuse("forbidden", obstacle);
    const { appliedHere } = runKinds[gate.run.kind];
    const hold = whyBlocked(gate) ?? (!appliedHere && whyHeld(gate));
    if (hold) refuse("conflict", hold);
    const erases = erasesData(gate.run.findings);
    if (erases && !acceptsDataLoss)
      refuse("conflict", "This plan erases data. Say that you understand that, then approve.");
    const failures = acknowledgeErrors(gate, acceptsErrors);

    const erased = [
      ...new Set(gate.run.findings.filter((finding) => erasesData([finding])).map(({ address }) => address)),
    ].join(", ");
    requireDigest(gate, digest);
    const whose = { runId: grant.run.id, userId: grant.actor.id };
    const approval = { digest, createdAt: new Date() };
    await tellingOtherRuns(tx, grant, async () => {
      await tx.approval.upsert({ where: { runId_userId: whose }, create: { ...whose, ...approval }, update: approval });
      await dropOwnObjections(tx, grant.actor.id, gate.run);
    });
    const understood = [erases && `Understands that it erases data: ${erased}.`, failures].filter(Boolean).join(" ");
    await record(tx, grant, "approved", understood || undefined);
    if (!appliedHere) return releaseIfApproved(tx, grant);
    if (!gate.ballot.rule.applyOnLastApproval || !applies) return;
    const now = await readGate(tx, grant.run.id);
    if (!whyCannotApply(now)) await startApply(tx, grant, now);
  });
}

export function requestChanges(
  grant: Grant<"run.approve">,
  { digest, reason }: Readonly<{ digest: string; reason: string }>,
): Promise<void> {
  return whileWaiting(grant, async (tx, gate) => {
    requireDigest(gate, digest);
    const whose = { runId: grant.run.id, userId: grant.actor.id };
    await tellingOtherRuns(tx, grant, async () => {
      await tx.approval.deleteMany({ where: whose });
      await dropOwnObjections(tx, grant.actor.id, gate.run);
      await tx.objection.create({ data: { ...whose, reason } });
    });
    await record(tx, grant, "requested-changes", reason);
  });
}

export function withdrawApproval(grant: Grant<"run.approve">): Promise<void> {
  return whileWaiting(grant, async (tx) => {
    const whose = { runId: grant.run.id, userId: grant.actor.id };
    if (!(await tx.approval.count({ where: whose }))) refuse("conflict", "You have not approved this run.");
    await tellingOtherRuns(tx, grant, () => tx.approval.deleteMany({ where: whose }));
    await record(tx, grant, "withdrew");
  });
}

/** Ends a request for every run that it holds for. */
function endObjection(grant: Reviewer, id: number, action: "lifted" | "dismissed"): Promise<void> {
  return whileWaiting(grant, async (tx, { run, ballot }) => {
    const { userId, email, reason } =
      ballot.objections.find((objection) => objection.id === id) ??
      refuse("conflict", "That request for changes has been ended or replaced. Reload to see what stands.");
    if (action === "lifted" && userId !== grant.actor.id)
      refuse("forbidden", `Only ${email} can lift that request. An admin can dismiss it.`);
    await tellingOtherRuns(tx, grant, () => tx.objection.delete({ where: { id } }));
    await record(tx, grant, action, `${email}'s request: ${reason}`);
    if (!runKinds[run.kind].appliedHere) await releaseIfApproved(tx, grant);
  });
}

/** For the request's maker, who need not be someone whose approval counts. */
export const liftObjection = (grant: Grant<"run.approve">, id: number): Promise<void> =>
  endObjection(grant, id, "lifted");

export const dismissObjection = (grant: Grant<"run.dismiss">, id: number): Promise<void> =>
  endObjection(grant, id, "dismissed");
