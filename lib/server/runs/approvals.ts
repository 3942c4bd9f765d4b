import { erasesData } from "@/lib/review/finding";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit";
import { db, type Transaction, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { startApply } from "./apply";
import { tally, whyCannotApprove } from "./approval-rule";
import { type EventData, recordEvents } from "./events";
import { approversOf, type Gate, readGate, readGates, whyCannotApply, whyHeld, whyUnapproved } from "./gate";
import { runListing, type RunListing, toRunListing } from "./listing";
import { advance } from "./status";

type Reviewer = Grant<"run.approve" | "run.dismiss">;
type ReviewAction = Extract<EventData, { kind: "review" }>["action"];

/** Verdicts change only while a run waits, so those of an applied run are the ones that let it through. */
function whileWaiting(grant: Reviewer, work: (tx: Transaction, gate: Gate) => Promise<void>): Promise<void> {
  return transaction(async (tx) => {
    const gate = await readGate(tx, grant.run.id);
    if (gate.run.status !== "planned")
      refuse("conflict", `This run is ${gate.run.status}, and no longer waits for approval.`);
    await work(tx, gate);
  });
}

async function record(tx: Transaction, grant: Reviewer, action: ReviewAction, note?: string): Promise<void> {
  await recordEvents(tx, grant.run.id, [{ kind: "review", action, by: grant.actor.email, note }]);
  await audit(tx, grant, `run.${action}`, [`plan ${grant.run.digest}`, note].filter(Boolean).join(": "));
}

async function giveVerdict(
  tx: Transaction,
  { actor }: Reviewer,
  { run }: Gate,
  digest: string,
  objection: string | null,
): Promise<void> {
  if (digest !== run.digest)
    refuse("conflict", "This is not the plan that you were shown. Reload and review it again.");
  const [whose, verdict] = [
    { runId: run.id, userId: actor.id },
    { digest, objection, createdAt: new Date() },
  ];
  await tx.verdict.upsert({ where: { runId_userId: whose }, create: { ...whose, ...verdict }, update: verdict });
}

/** A plan made elsewhere has no apply to wait for: it ends as soon as it could have been applied. */
async function releaseIfApproved(tx: Transaction, grant: Reviewer): Promise<void> {
  const gate = await readGate(tx, grant.run.id);
  if (whyHeld(gate) ?? whyUnapproved(gate)) return;
  const approvedBy = approversOf(gate);
  await advance(tx, gate.run, "release", { data: { approvedBy }, note: "It may now be applied elsewhere." });
  await audit(tx, grant, "run.release", `plan ${gate.run.digest}, approved by ${approvedBy.join(", ")}`);
}

export function approveRun(
  grant: Grant<"run.approve">,
  { digest, acceptsDataLoss }: Readonly<{ digest: string; acceptsDataLoss: boolean }>,
): Promise<void> {
  return whileWaiting(grant, async (tx, gate) => {
    const obstacle = whyCannotApprove(gate.ballot, grant.actor.id);
    if (obstacle) refuse("forbidden", obstacle);
    const hold = gate.run.importedFrom && whyHeld(gate);
    if (hold) refuse("conflict", hold);
    const erases = erasesData(gate.run.findings);
    if (erases && !acceptsDataLoss)
      refuse("conflict", "This plan erases data. Say that you understand that, then approve.");

    const erased = [
      ...new Set(gate.run.findings.filter((finding) => erasesData([finding])).map(({ address }) => address)),
    ].join(", ");
    await giveVerdict(tx, grant, gate, digest, null);
    await record(tx, grant, "approved", erases ? `Understands that it erases data: ${erased}.` : undefined);
    if (gate.run.importedFrom) return releaseIfApproved(tx, grant);
    if (!gate.ballot.rule.applyOnLastApproval) return;
    const now = await readGate(tx, grant.run.id);
    if (!whyCannotApply(now)) await startApply(tx, grant, now);
  });
}

export function requestChanges(
  grant: Grant<"run.approve">,
  { digest, reason }: Readonly<{ digest: string; reason: string }>,
): Promise<void> {
  return whileWaiting(grant, async (tx, gate) => {
    await giveVerdict(tx, grant, gate, digest, reason);
    await record(tx, grant, "requested-changes", reason);
  });
}

export function withdrawApproval(grant: Grant<"run.approve">): Promise<void> {
  return whileWaiting(grant, async (tx) => {
    const { count } = await tx.verdict.deleteMany({
      where: { runId: grant.run.id, userId: grant.actor.id, objection: null },
    });
    if (count === 0) refuse("conflict", "You have not approved this run.");
    await record(tx, grant, "withdrew");
  });
}

export function dismissObjection(grant: Grant<"run.dismiss">, userId: string): Promise<void> {
  return whileWaiting(grant, async (tx, { run, ballot }) => {
    const objection =
      tally(ballot).objections.find((objection) => objection.userId === userId) ??
      refuse("conflict", "That person has not requested changes.");
    await tx.verdict.delete({ where: { runId_userId: { runId: grant.run.id, userId } } });
    await record(tx, grant, "dismissed", `${objection.email}'s request: ${objection.reason}`);
    if (run.importedFrom) await releaseIfApproved(tx, grant);
  });
}

/** The runs that this person's approval would move forward, oldest first. */
export async function idsWaitingFor({ actor }: Grant<"server.read">): Promise<string[]> {
  const where = { status: "planned", workspace: { ...visibleTo(actor), archived: false } } as const;
  // Every page asks, and Prisma queries each included table even when no run matches.
  if (!(await db().run.findFirst({ where, select: { id: true } }))) return [];
  return (await readGates(db(), where)).flatMap(({ run, ballot }) => {
    const { required, counted, approvals, objections } = tally(ballot);
    const approved = approvals.some((approval) => approval.userId === actor.id && !approval.void);
    const wanted = counted < required || objections.some(({ userId }) => userId === actor.id);
    return wanted && !approved && !whyCannotApprove(ballot, actor.id) ? run.id : [];
  });
}

export async function runsWaitingFor(grant: Grant<"server.read">): Promise<RunListing[]> {
  const waiting = new Set(await idsWaitingFor(grant));
  const planned = await db().run.findMany({
    where: { status: "planned" },
    include: runListing,
    orderBy: { createdAt: "asc" },
  });
  return planned.filter(({ id }) => waiting.has(id)).map(toRunListing);
}
