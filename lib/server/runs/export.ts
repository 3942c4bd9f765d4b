import { exportChanges, type ExportedChange, exportedLines } from "@/lib/review/diff/export";
import type { Section } from "@/lib/review/diff/outline";
import type { Finding } from "@/lib/review/findings/finding";
import type { Grant } from "@/lib/server/access/authorize";
import { withMentionsFor } from "@/lib/server/ownership/mentions";
import { openPlan } from "./plans";

type ExportedPlan = Record<Section, ExportedChange[]> &
  Readonly<{
    workspace: string;
    run: number;
    digest: string | null;
    importedFrom: string | null;
    summary: Readonly<{ add: number; change: number; destroy: number }>;
    findings: readonly Finding[];
  }>;

export async function exportPlan({ run, workspace, actor }: Grant<"run.read">): Promise<ExportedPlan> {
  const changes = exportChanges(await openPlan(run));
  const { add = 0, change = 0, destroy = 0 } = run.summary ?? {};
  return {
    workspace: workspace.name,
    run: run.number,
    digest: run.digest,
    importedFrom: run.externalTool,
    summary: { add, change, destroy },
    findings: await withMentionsFor(actor, run.findings),
    ...changes,
  };
}

export function planText(plan: ExportedPlan): string {
  const { workspace, run, digest, importedFrom, summary, findings } = plan;
  return [
    `${workspace}, run ${run}, plan ${digest}`,
    ...(importedFrom ? [`Made with ${importedFrom}. Applied elsewhere, and not verified.`] : []),
    `${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy.`,
    ...(findings.length > 0 ? ["", "FINDINGS", ""] : []),
    ...findings.map(({ severity, code, address, message }) => `  ${severity} ${code} ${address}: ${message}`),
    ...exportedLines(plan),
    "",
  ].join("\n");
}
