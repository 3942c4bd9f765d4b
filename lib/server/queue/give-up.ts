import type { DiagnosticView } from "@/lib/review/location";
import { finishApply, finishPlan, readJournal } from "@/lib/server/runs/results";
import { outdatePlans } from "@/lib/server/runs/status";
import { unsealJson } from "@/lib/server/storage/vault";
import { type RunLease, underLease } from "./leases";

const failure = (summary: string, advice: string): DiagnosticView => ({
  severity: "error",
  summary,
  detail: `One worker after another failed at it, and the server's log says why. ${advice}`,
});

/** Fails a run without evaluating anything. An apply's journal passes to the workspace, whose next plan settles it. */
export async function giveUp(lease: RunLease): Promise<void> {
  const { status, workspaceId, number } = lease.run;
  const { revision, sealedIntents } = await underLease(lease, async (tx) => {
    if (status !== "planning") await outdatePlans(tx, workspaceId, `run ${number} was cut off`);
    return tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  });
  if (status === "planning")
    return finishPlan(lease, revision, {
      variables: [],
      diagnostics: [failure("The plan did not finish", "Plan again.")],
    });

  const advice =
    "What it did is not in state yet, but is not lost: the next plan takes it in, and its apply records it.";
  await finishApply(lease, {
    diagnostics: [failure("The apply could not be settled", advice)],
    openIntents: [...(sealedIntents ? unsealJson<string[]>(sealedIntents) : []), ...(await readJournal(lease))],
  });
}
