import { randomBytes } from "node:crypto";
import type { ApplyResult } from "@/lib/jobs/apply";
import type { PlanResult } from "@/lib/jobs/plan";
import { db } from "@/lib/server/database/client";
import { recheckDrift } from "@/lib/server/drift/checks";
import { variableAuthors } from "@/lib/server/gate/authors";
import { writeVersion } from "@/lib/server/history/store";
import { dropClaims, updateHoldings } from "@/lib/server/ownership/holdings";
import { type Lease, noLease, underLease } from "@/lib/server/queue/leases";
import { storeBlobs } from "@/lib/server/storage/blobs";
import { keyedHash, seal, sealJson, unseal, unsealJson } from "@/lib/server/storage/vault";
import { type EventData, recordEvents } from "./events";
import { sealLog } from "./logs";
import { advance, outdatePlans } from "./status";

/** `revision` is the workspace's from before its variables and state were read. */
export function finishPlan(
  lease: Lease,
  revision: number,
  { diagnostics, variables, hosts = [], plan }: PlanResult,
): Promise<void> {
  return underLease(lease, async (tx, run) => {
    if (run.status !== "planning") return;
    const secretNames = variables.filter(({ sensitive }) => sensitive).map(({ name }) => name);
    const sensitiveNames = [...new Set([...run.sensitiveNames, ...secretNames])];
    const maskedNames = variables.filter(({ maskedByFiles }) => maskedByFiles).map(({ name }) => name);
    const concealedNames = [...new Set([...(run.concealedNames ?? []), ...maskedNames])];
    const authorIds = [...new Set([...run.authorIds, ...(await variableAuthors(tx, run.workspaceId))])];
    const outcome = {
      ...noLease,
      authorIds,
      revision,
      diagnostics: diagnostics.map(sealLog),
      hosts,
      variableOrigins: variables,
      sensitiveNames,
      concealedNames,
    };
    if (!plan) return advance(tx, run, "fail", { data: outcome });

    const series = `${run.workspaceId} plan`;
    const [planHash] = await storeBlobs(tx, [{ full: plan.encodedVariables, redacted: plan.review, series }]);
    await tx.fullPlan.create({ data: { runId: run.id, sealed: seal(plan.encoded) } });
    // The plan holds the variables, the options, the state's lineage and serial, and the changes. The revision stands for the hosts.
    const covered = [keyedHash(plan.encoded), planHash, run.uploadId, run.root, revision];
    const digest = keyedHash([...covered, randomBytes(32).toString("hex")].join("\n"));
    const data = { ...outcome, planHash, digest, summary: plan.summary, findings: plan.findings };

    const workspace = await tx.workspace.findUniqueOrThrow({ where: { id: run.workspaceId } });
    if (workspace.revision === revision) return advance(tx, run, plan.applyable ? "propose" : "finish", { data });
    await advance(tx, run, "supersede", { data, note: "The workspace changed while this plan was being made." });
  });
}

export function recordProgress(
  lease: Lease,
  events: readonly (EventData & Readonly<{ at: Date }>)[],
  journal: readonly string[],
): Promise<void> {
  return underLease(lease, async (tx, { id: runId }) => {
    await recordEvents(tx, runId, events);
    await tx.journalEntry.createMany({ data: journal.map((entry) => ({ runId, sealed: seal(entry) })) });
  });
}

export const readFullPlan = async ({ run }: Lease): Promise<string> =>
  String(unseal((await db().fullPlan.findUniqueOrThrow({ where: { runId: run.id } })).sealed));

export async function readJournal({ run }: Lease): Promise<string[]> {
  const rows = await db().journalEntry.findMany({ where: { runId: run.id }, orderBy: { id: "asc" } });
  return rows.map(({ sealed }) => unseal(sealed).toString());
}

/** Writes the state version, ends the run and frees the workspace, all or nothing. */
export function finishApply(
  lease: Lease,
  { diagnostics, state, openIntents, stopped, stale }: ApplyResult,
): Promise<void> {
  return underLease(lease, async (tx, run) => {
    if (state && (await writeVersion(tx, run, state)))
      await outdatePlans(tx, run.workspaceId, `run ${run.number} changed the state`);
    if (state)
      await updateHoldings(
        tx,
        run.workspaceId,
        state.records.map(({ full }) => full),
        run.hosts ?? [],
      );
    await recheckDrift(tx, run.workspaceId);
    await tx.journalEntry.deleteMany({ where: { runId: run.id } });
    const { sealedIntents } = await tx.workspace.update({
      where: { id: run.workspaceId },
      data: { applyingRunId: null, sealedIntents: openIntents && sealJson(openIntents) },
    });
    if (!sealedIntents || unsealJson<string[]>(sealedIntents).length === 0) await dropClaims(tx, run.workspaceId);

    const shutDown = stopped && run.status !== "stopping";
    // A call that a cancel cuts short answers with an error, which the run shows but does not fail for.
    const failed = stopped ? shutDown : diagnostics.some(({ severity }) => severity === "error");
    const data = { ...noLease, diagnostics: [...diagnostics.map(sealLog), ...run.diagnostics] };
    if (stale) return advance(tx, run, "outdate", { data, note: stale });
    await advance(tx, run, failed ? "fail" : stopped ? "cancel" : "finish", {
      data,
      note: shutDown ? "Its worker was shut down." : undefined,
    });
  });
}
