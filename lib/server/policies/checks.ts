// A workspace's one `policies` job asks today's rules of its waiting plans, and of what is applied.
import { groupBy } from "@/lib/collections/maps";
import { type Finding, POLICY, worstFirst } from "@/lib/review/findings/finding";
import type { PolicySet } from "@/lib/review/policies/policy-set";
import { plandock } from "@/lib/server/access/authorize";
import { inBatches } from "@/lib/server/database/batches";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { countChange } from "@/lib/server/health/change-count";
import { enqueue } from "@/lib/server/queue/jobs";
import { type Lease, underLease } from "@/lib/server/queue/leases";
import { recordEvents } from "@/lib/server/runs/events";
import { kindIs } from "@/lib/server/runs/kinds";
import { readInForce } from "./in-force";

export const waitingUnderRules = { status: "planned", NOT: kindIs("editsState") } as const;

async function outdatedAmong(tx: Transaction, ids: string[]): Promise<string[]> {
  const workspaces = await tx.workspace.findMany({
    where: { id: { in: ids } },
    select: { id: true, name: true, projectId: true, serial: true, policyCheck: true },
  });
  const asked = await tx.run.groupBy({
    by: ["workspaceId", "policyHash"],
    where: { workspaceId: { in: ids }, ...waitingUnderRules },
  });
  const askedIn = groupBy(asked, ({ workspaceId }) => workspaceId);
  const rules = await readInForce(tx, workspaces);
  return workspaces.flatMap(({ id, serial, policyCheck }) => {
    const hash = rules.get(id)!.set?.hash ?? null;
    const isStateAsked = (policyCheck?.policyHash ?? null) === hash && (!hash || policyCheck?.serial === serial);
    return isStateAsked && (askedIn.get(id) ?? []).every(({ policyHash }) => policyHash === hash) ? [] : id;
  });
}

async function findOutdated(tx: Transaction, wanted: Prisma.WorkspaceWhereInput): Promise<string[]> {
  const where = { AND: [wanted, { archived: false }, { NOT: { policyCheck: { job: { isNot: null } } } }] };
  const ids = (await tx.workspace.findMany({ where, select: { id: true } })).map(({ id }) => id);
  return inBatches(ids, (batch) => outdatedAmong(tx, batch));
}

/** Call it with any change to which rules hold for these workspaces, or to what they read. */
export async function queuePolicyChecks(tx: Transaction, where: Prisma.WorkspaceWhereInput): Promise<void> {
  for (const workspaceId of await findOutdated(tx, where)) {
    await tx.policyCheck.upsert({ where: { workspaceId }, create: { workspaceId }, update: {} });
    await enqueue(tx, { kind: "policies", policyCheckId: workspaceId, lane: workspaceId });
  }
}

/** After an admin's edit. A check in flight is ended, as the edit may have mended a rule that runs away. */
export async function restartPolicyChecks(tx: Transaction, where: Prisma.WorkspaceWhereInput): Promise<void> {
  await tx.queuedJob.deleteMany({ where: { policyCheck: { workspace: where } } });
  await queuePolicyChecks(tx, where);
  await countChange(tx, where);
}

/** For what changes the rules with no edit of them, such as a release with other built-in ones. */
export async function sweepPolicyChecks(): Promise<void> {
  if ((await findOutdated(db(), {})).length > 0) await transaction((tx) => queuePolicyChecks(tx, {}));
}

/** Rules that could not be asked never count as passed. */
export const unaskedFinding = (reason: string): Finding => ({
  code: POLICY,
  rule: "all/rules",
  severity: "error",
  address: "",
  message: `The rules could not be asked of this plan. ${reason}`,
  fix: "Have an admin mend the rule at fault, or plan again.",
});

export function recordPlanCheck(
  lease: Lease,
  { id }: Pick<Run, "id">,
  set: PolicySet | undefined,
  found: readonly Finding[],
): Promise<void> {
  return underLease(lease, async (tx) => {
    const run = await tx.run.findUniqueOrThrow({ where: { id } });
    if (run.status !== "planned") return;
    const findings = worstFirst([...run.findings.filter(({ code }) => code !== POLICY), ...found]);
    await tx.run.update({ where: { id }, data: { findings, policyHash: set?.hash ?? null } });
    const rules = [...new Set(found.map(({ rule }) => rule))].join(", ");
    const note = `The policies have changed, and were asked again. ${rules ? `See: ${rules}.` : "No rule is broken."}`;
    await recordEvents(tx, id, [{ kind: "note", by: plandock.email, note }]);
  });
}

export type StateCheck = Readonly<{ serial: number; findings: readonly Finding[]; failure?: string }>;

export function recordStateCheck(lease: Lease, set: PolicySet | undefined, check: StateCheck): Promise<void> {
  return underLease(lease, async (tx) => {
    const where = { workspaceId: lease.policyCheckId! };
    const data = { policyHash: set?.hash ?? null, serial: check.serial, failure: check.failure ?? null };
    await tx.policyCheck.update({ where, data });
    await tx.policyBreach.deleteMany({ where });
    await tx.policyBreach.createMany({
      data: check.findings.map(({ rule = "", address, severity, message, fix }) => ({
        ...where,
        ...{ rule, address, message, fix },
        blocks: severity === "error",
      })),
    });
  });
}

/** Whatever has changed meanwhile gets a new job. */
export function finishPolicyCheck(lease: Lease): Promise<void> {
  return underLease(lease, async (tx) => {
    await tx.queuedJob.delete({ where: { id: lease.id } });
    await queuePolicyChecks(tx, { id: lease.policyCheckId! });
    await countChange(tx, { id: lease.policyCheckId! });
  });
}
