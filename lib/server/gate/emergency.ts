// An emergency rollback: one approver applies, alone, what was approved and applied before.
import { erasesData } from "@/lib/review/findings/finding";
import { type Actor, type Grant, visibleTo } from "@/lib/server/access/authorize";
import { allows, type Role, roleIn } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { configurationOf, lastApplied } from "@/lib/server/history/versions";
import { announceEmergency } from "@/lib/server/notifications/queue";
import { PAGE_SIZE } from "@/lib/server/paging";
import { lockAndQueue } from "@/lib/server/runs/apply";
import { recordEvents } from "@/lib/server/runs/events";
import { unreadEmergency } from "@/lib/server/runs/listing";
import { openPlan } from "@/lib/server/runs/plans";
import { restoresOf } from "@/lib/server/snapshots/restores";
import { readFull } from "@/lib/server/storage/blobs";
import { sameValue } from "@/lib/values/compare";
import { decodeValue } from "@/lib/values/encoding";
import { type Json, parseJson } from "@/lib/values/json";
import type { Value } from "@/lib/values/value";
import { acknowledgeErrors } from "./acknowledge";
import { wasAppliedWhole } from "./authors";
import { type Gate, readGate, whyBlocked, whyNotReady, whyObjected } from "./gate";

const BUILT_IN = /(^|\.)(docker|local|null|random|terraform|time)_\w+\.[^.]+$/;

/** The values of the variables that a run was planned with, secrets included. */
async function valuesOf({ planHash }: Run): Promise<Map<string, Value>> {
  const [stored] = await readFull(planHash ? [planHash] : []);
  const pairs = parseJson(String(stored ?? "") || "[]") as [string, Json][];
  return new Map(pairs.map(([name, json]) => [name, decodeValue(json)]));
}

/** A revert takes today's secrets, so a secret may also have the value that today's version was approved with. */
async function unapprovedVariable(run: Run, then: Run, today: Run): Promise<string | undefined> {
  const [given, old] = [await valuesOf(run), await valuesOf(then)];
  const current = today.approvedBy.length > 0 ? await valuesOf(today) : undefined;
  const isIn = (values: ReadonlyMap<string, Value> | undefined, name: string): boolean =>
    !!values?.has(name) && given.has(name) && sameValue(values.get(name)!, given.get(name)!);
  return run.variableOrigins.find(({ name, masked }) => !isIn(old, name) && !(masked && isIn(current, name)))?.name;
}

/** Why the run is not simply a version that was approved here. */
async function whyUnproven(run: Run, workspace: Workspace): Promise<string | undefined> {
  const edited = "This run is not a version as it was. Choose Revert… under History, and edit nothing.";
  const { operation, options } = run;
  if (operation?.kind !== "revert" || !operation.isUnedited) return edited;
  const then = await configurationOf(workspace.id, operation.serial);
  if (!wasAppliedWhole(then)) return `Version ${operation.serial} was not approved and applied as a whole.`;
  // Planning a part of a run, or adding moves to it, keeps its operation.
  if (run.uploadId !== then.uploadId || options.targets.length + options.excludes.length > 0) return edited;
  const fresh = await unapprovedVariable(run, then, await lastApplied(workspace));
  return fresh && `var.${fresh} has a value that no one has approved.`;
}

async function whyItMayErase(run: Run): Promise<string | undefined> {
  if (erasesData(run.findings)) return "This plan erases data.";
  if (run.findings.some(({ skipped }) => skipped?.includes("data-loss")))
    return "Plandock could not check whether this plan erases data.";
  if (restoresOf(run.operation).length > 0) return "This plan restores a snapshot.";
  const { changes } = (await openPlan(run)).review;
  const foreign = changes.find(({ kind, block }) => ["destroy", "replace"].includes(kind) && !BUILT_IN.test(block));
  return foreign && `This plan destroys ${foreign.key}, and Plandock cannot tell whether that holds data.`;
}

/** The rules that hold for as long as a plan does: any change to what they read makes the plan stale. */
async function whyNotEligible({ run, workspace }: Gate): Promise<string | undefined> {
  const why = (await whyUnproven(run, workspace)) ?? (await whyItMayErase(run));
  return why && `${why} So it takes the usual approvals.`;
}

/** A lock or a freeze does not hold a rollback up, but a rule that blocks does, and so does a request for changes. */
const whyNotNow = (gate: Gate): string | undefined =>
  gate.workspace.allowsEmergencyRollback
    ? (whyNotReady(gate) ?? whyBlocked(gate) ?? whyObjected(gate))
    : "This workspace does not allow an emergency rollback.";

/** For a run's page. Undefined where there is no such way to offer. */
export async function emergencyOffer(gate: Gate): Promise<Readonly<{ whyNot?: string }> | undefined> {
  const { run, workspace } = gate;
  if (!workspace.allowsEmergencyRollback || run.kind !== "revert" || run.status !== "planned") return undefined;
  return { whyNot: whyNotNow(gate) ?? (await whyNotEligible(gate)) };
}

export async function rollBackAlone(
  grant: Grant<"run.approve">,
  { digest, reason, acceptsErrors = false }: Readonly<{ digest: string; reason: string; acceptsErrors?: boolean }>,
): Promise<void> {
  const seen = await readGate(db(), grant.run.id);
  const obstacle = whyNotNow(seen) ?? (await whyNotEligible(seen));
  if (obstacle) refuse("conflict", obstacle);
  await transaction(async (tx) => {
    const gate = await readGate(tx, grant.run.id);
    const obstacle = whyNotNow(gate);
    if (obstacle) refuse("conflict", obstacle);
    if (digest !== gate.run.digest) refuse("conflict", "That digest is not this run's plan.");
    const understood = acknowledgeErrors(gate, acceptsErrors);
    await tx.run.update({ where: { id: gate.run.id }, data: { emergencyReason: reason } });
    await recordEvents(tx, gate.run.id, [
      { kind: "note", by: grant.actor.email, note: `Emergency rollback: ${reason}` },
      ...(understood ? [{ kind: "note", by: grant.actor.email, note: understood } as const] : []),
    ]);
    await audit(tx, grant, "run.emergency-rollback", `plan ${digest}: ${reason}`);
    await lockAndQueue(tx, grant, gate, [grant.actor.email]);
    await announceEmergency(tx, gate);
  });
}

/** Whether this person could be the second approver to read a rollback. */
export const mayRead = (run: Run, { email }: Actor, role: Role = "viewer"): boolean =>
  run.emergencyReason !== null &&
  !run.emergencyReadBy &&
  allows(role, "run.approve") &&
  !run.approvedBy.includes(email);

/** A second approver says that they have read a rollback, which ends its mark. */
export function markEmergencyRead(grant: Grant<"run.approve">): Promise<void> {
  const { email } = grant.actor;
  return transaction(async (tx) => {
    const run = await tx.run.findUniqueOrThrow({ where: { id: grant.run.id } });
    if (!mayRead(run, grant.actor, grant.role))
      refuse(
        "conflict",
        "Only another approver's emergency rollback, which no one has read yet, can be marked as read.",
      );
    await tx.run.update({ where: { id: run.id }, data: { emergencyReadBy: email } });
    await recordEvents(tx, run.id, [{ kind: "note", by: email, note: "Read the emergency rollback." }]);
    await audit(tx, grant, "run.emergency-read");
  });
}

export async function idsToRead({ actor }: Grant<"server.read">): Promise<string[]> {
  const where = { ...unreadEmergency, workspace: visibleTo(actor) };
  // Every page asks, and Prisma queries each included table even when no run matches.
  if (!(await db().run.findFirst({ where, select: { id: true } }))) return [];
  const runs = await db().run.findMany({ where, include: { workspace: { include: { members: true } } } });
  const readable = runs.filter((run) => mayRead(run, actor, roleIn(run.workspace, actor)));
  return readable
    .sort((one, other) => +one.createdAt - +other.createdAt)
    .slice(0, PAGE_SIZE)
    .map(({ id }) => id);
}
