import { randomBytes } from "node:crypto";
import type { ImportResult, StoredImport } from "@/lib/jobs/external-plan";
import type { Run } from "@/lib/server/database/generated/client";
import { type Lease, noLease, underLease } from "@/lib/server/queue/leases";
import { advance } from "@/lib/server/runs/status";
import { readFull, storeBlobs } from "@/lib/server/storage/blobs";
import { keyedHash } from "@/lib/server/storage/vault";
import { readFiles } from "@/lib/server/uploads/manifest";

export const readImport = async ({ externalHash, uploadId, root }: Run): Promise<StoredImport> => ({
  masked: String((await readFull([externalHash!]))[0]),
  files: await readFiles(uploadId),
  root,
});

/** The run gets no revision, as nothing of the workspace went into its plan. One that stopped at an error still shows its changes. */
export function finishImport(lease: Lease, { diagnostics, variables, plan }: ImportResult): Promise<void> {
  return underLease(lease, async (tx, run) => {
    if (run.status !== "planning") return;
    const outcome = { ...noLease, diagnostics, variableOrigins: variables };
    if (!plan) return advance(tx, run, "fail", { data: outcome });
    const [planHash] = await storeBlobs(tx, [
      { full: "", redacted: plan.review, series: `${run.workspaceId} imported plan` },
    ]);
    const digest = keyedHash([planHash, run.externalHash, run.uploadId, randomBytes(32).toString("hex")].join("\n"));
    const hasErrors = diagnostics.some(({ severity }) => severity === "error");
    await advance(tx, run, hasErrors ? "fail" : plan.applyable ? "propose" : "finish", {
      data: { ...outcome, planHash, digest, summary: plan.summary, findings: plan.findings },
    });
  });
}
