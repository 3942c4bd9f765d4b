import { exportChanges, type ExportedChange, exportedLines } from "@/lib/review/diff/export";
import type { Section } from "@/lib/review/diff/outline";
import type { Finding } from "@/lib/review/findings/finding";
import type { Review } from "@/lib/review/review";
import type { Grant } from "@/lib/server/access/authorize";
import { withMentionsFor } from "@/lib/server/ownership/mentions";
import { settings } from "@/lib/server/settings";
import { describeRun, readReview } from "./details";
import { openPlan } from "./plans";
import { type Change, markdownReport } from "./report";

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

export async function listChanges(grant: Grant<"run.read">): Promise<Change[]> {
  const { changes = [], causes = {} }: Partial<Review> = (await readReview(grant)) ?? {};
  return changes.flatMap(({ key, kind }) =>
    kind === "unchanged" ? [] : [{ address: key, kind, causes: causes[key] ?? [] }],
  );
}

/** For a pull request. */
export async function exportMarkdown(grant: Grant<"run.read">): Promise<string> {
  const [run, changes] = [await describeRun(grant), await listChanges(grant)];
  return markdownReport({ run, changes, link: `${settings().url}/runs/${run.id}` });
}

export function planText(plan: ExportedPlan): string {
  const { workspace, run, digest, importedFrom, summary, findings } = plan;
  return [
    `${workspace}, run ${run}, plan ${digest}`,
    ...(importedFrom ? [`Made with ${importedFrom}. Plandock neither applies this plan nor verifies its apply.`] : []),
    `${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy.`,
    ...(findings.length > 0 ? ["", "FINDINGS", ""] : []),
    ...findings.map(
      ({ severity, code, rule, address, message }) =>
        `  ${[severity, code, rule, address].filter(Boolean).join(" ")}: ${message}`,
    ),
    ...exportedLines(plan),
    "",
  ].join("\n");
}
