import { randomBytes } from "node:crypto";
import type { ApplyResult } from "@/lib/jobs/apply";
import type { PlanResult } from "@/lib/jobs/plan";
import { db, type Transaction } from "@/lib/server/database/client";
import { Prisma, type Run } from "@/lib/server/database/generated/client";
import { lending } from "@/lib/server/database/lending";
import { recheckDrift } from "@/lib/server/drift/checks";
import { plansEverything, variableAuthors } from "@/lib/server/gate/authors";
import { judgeVersion } from "@/lib/server/health/verdict";
import { updateWorkloads } from "@/lib/server/health/workloads";
import { writeVersion } from "@/lib/server/history/store";
import { noticeStaleReads, outdateReaders } from "@/lib/server/outputs/readers";
import { adoptReads, recordReads } from "@/lib/server/outputs/reads";
import { dropClaims, updateHoldings } from "@/lib/server/ownership/holdings";
import { queuePolicyChecks } from "@/lib/server/policies/checks";
import { keepChanges } from "@/lib/server/policies/kept-changes";
import { type RunLease, underLease } from "@/lib/server/queue/leases";
import { storeBlobs } from "@/lib/server/storage/blobs";
import { requireBlobs, stageBlobs } from "@/lib/server/storage/staging";
import { keyedHash, seal, sealJson, unseal, unsealJson } from "@/lib/server/storage/vault";
import { type EventData, recordEvents } from "./events";
import { sealLog } from "./logs";
import { advance, outdatePlans } from "./status";
import type { ApplyProgress } from "./watch";

/** What a run keeps of the variables and hosts that its plan read from the workspace. */
async function readFromWorkspace(
  tx: Transaction,
  run: Run,
  { variables, hosts = [] }: PlanResult,
): Promise<Prisma.RunUpdateManyMutationInput> {
  const secretNames = variables.filter(({ sensitive }) => sensitive).map(({ name }) => name);
  const maskedNames = variables.filter(({ maskedByFiles }) => maskedByFiles).map(({ name }) => name);
  return {
    hosts,
    sensitiveNames: [...new Set([...run.sensitiveNames, ...secretNames])],
    concealedNames: [...new Set([...(run.concealedNames ?? []), ...maskedNames])],
    authorIds: [...new Set([...run.authorIds, ...(await variableAuthors(tx, run.workspaceId))])],
  };
}

/** What takes long for a large plan, and is done before the write lock is taken. */
async function prepare(run: Run, plan: NonNullable<PlanResult["plan"]>) {
  const blob = { full: plan.encodedVariables ?? "", redacted: plan.reviewJson, series: `${run.workspaceId} plan` };
  const [planHash] = await stageBlobs([blob]);
  return {
    blob,
    planHash,
    sealed: plan.encoded && !run.planOnly ? seal(plan.encoded) : undefined,
    // The plan holds the variables, the options, the state's lineage and serial, and the changes.
    subject: run.externalHash ?? keyedHash(plan.encoded ?? JSON.stringify(run.operation)),
  };
}

/** `revision` is the workspace's from before its variables and state were read, or null if the plan read neither. */
export async function finishPlan(lease: RunLease, revision: number | null, result: PlanResult): Promise<void> {
  const { diagnostics, variables: variableOrigins } = result;
  const plan = result.plan && { ...result.plan, ...(await prepare(lease.run, result.plan)) };
  return underLease(lease, async (tx, run) => {
    const read = revision === null ? {} : await readFromWorkspace(tx, run, result);
    const outcome = { ...read, revision, variableOrigins, diagnostics: diagnostics.map(sealLog) };
    await recordReads(tx, run, result.reads);
    if (!plan) return advance(tx, run, "fail", { data: outcome });

    const { planHash, sealed, subject } = plan;
    // A purge deletes every review that no run names yet.
    if (await tx.blob.count({ where: { hash: planHash } })) await requireBlobs(tx, [planHash]);
    else await storeBlobs(tx, [plan.blob]);
    if (sealed) await lending((lend) => tx.fullPlan.createMany({ data: { runId: run.id, sealed: lend(sealed) } }));
    if (plan.packedChanges) await keepChanges(tx, run, plan.packedChanges);
    // The revision stands for the hosts.
    const covered = [subject, planHash, run.uploadId, run.root, JSON.stringify(run.modules), revision];
    const digest = keyedHash([...covered, randomBytes(32).toString("hex")].join("\n"));
    const data = {
      ...outcome,
      planHash,
      digest,
      summary: plan.summary,
      findings: plan.findings,
      policyHash: plan.policyHash,
      outlook: plan.outlook,
      artifacts: plan.artifacts,
    };

    // An external plan that stopped at an error still shows its changes.
    const hasErrors = diagnostics.some(({ severity }) => severity === "error");
    // Even with no changes it is not `unchanged`, which would make its files the workspace's configuration.
    if (run.planOnly) return advance(tx, run, hasErrors ? "fail" : "preview", { data });

    const workspace = await tx.workspace.findUniqueOrThrow({ where: { id: run.workspaceId } });
    if (revision !== null && workspace.revision !== revision)
      return advance(tx, run, "supersede", { data, note: "The workspace changed while this plan was being made." });
    const note = await noticeStaleReads(tx, run);
    if (note) return advance(tx, run, "supersede", { data, note });
    if (!hasErrors && !plan.applyable && plansEverything(run.options)) await adoptReads(tx, run, true);
    await advance(tx, run, hasErrors ? "fail" : plan.applyable ? "propose" : "finish", { data });
    // The rules may have changed while the plan was being made.
    await queuePolicyChecks(tx, { id: run.workspaceId });
  });
}

export function recordProgress(
  lease: RunLease,
  events: readonly (EventData & Readonly<{ at: Date }>)[],
  journal: readonly string[],
  news?: ApplyProgress,
): Promise<void> {
  return underLease(lease, async (tx, { id: runId, progress }) => {
    if (news) await tx.run.update({ where: { id: runId }, data: { progress: { ...progress, ...news } } });
    await recordEvents(tx, runId, events);
    await lending((lend) =>
      tx.journalEntry.createMany({ data: journal.map((entry) => ({ runId, sealed: lend(seal(entry)) })) }),
    );
  });
}

export async function readJournal({ run }: RunLease): Promise<string[]> {
  const rows = await db().journalEntry.findMany({ where: { runId: run.id }, orderBy: { id: "asc" } });
  return rows.map(({ sealed }) => unseal(sealed).toString());
}

/** Writes the state version, ends the run and frees the workspace, all or nothing. */
export function finishApply(
  lease: RunLease,
  { diagnostics, state, openIntents, reads, stopped, stale, undo }: ApplyResult,
): Promise<void> {
  return underLease(lease, async (tx, run) => {
    if (state) {
      await updateWorkloads(tx, run.workspaceId, state.records, run.hosts ?? []);
      if (await writeVersion(tx, run, state)) {
        await outdatePlans(tx, run.workspaceId, `run ${run.number} changed the state`);
        await outdateReaders(tx, run.workspaceId);
      }
      await judgeVersion(tx, run.workspaceId);
      const records = state.records.flatMap(({ full, redacted }) =>
        redacted.block.includes("docker_") ? String(full) : [],
      );
      await updateHoldings(tx, run.workspaceId, records, run.hosts ?? []);
    }
    await recheckDrift(tx, run.workspaceId);
    await queuePolicyChecks(tx, { id: run.workspaceId });
    await tx.journalEntry.deleteMany({ where: { runId: run.id } });
    const { sealedIntents } = await tx.workspace.update({
      where: { id: run.workspaceId },
      data: { applyingRunId: null, sealedIntents: openIntents && sealJson(openIntents) },
    });
    if (!sealedIntents || unsealJson<string[]>(sealedIntents).length === 0) await dropClaims(tx, run.workspaceId);

    const shutDown = stopped && run.status !== "stopping";
    // A call that a cancel cuts short answers with an error, which the run shows but does not fail for.
    const failed = !!undo || (stopped ? shutDown : diagnostics.some(({ severity }) => severity === "error"));
    const data = { diagnostics: [...diagnostics.map(sealLog), ...run.diagnostics], progress: Prisma.DbNull, undo };
    await recordReads(tx, run, reads);
    if (state && !undo?.isWhole) await adoptReads(tx, run, !failed && !stopped);
    if (stale) return advance(tx, run, "outdate", { data, note: stale });
    await advance(tx, run, failed ? "fail" : stopped ? "cancel" : "finish", {
      data,
      note: shutDown ? "Its worker was shut down." : undefined,
    });
  });
}
