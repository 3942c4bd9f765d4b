import { loadConfiguration } from "@/lib/config/load/load";
import { packReview } from "@/lib/evaluation/packed-review";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import type { PlanResult, StoredExternalPlan } from "@/lib/jobs/plan";
import { memoryFiles } from "@/lib/language/files";
import { summarize } from "@/lib/review/diff/changes";
import { analyseExternalPlan, type ExternalPlan } from "@/lib/review/external-plans/analyse";
import type { MaskedPlan } from "@/lib/review/external-plans/masked-plan";
import { listed } from "@/lib/review/findings/detector";
import { graphOfSource } from "@/lib/review/graph/declared";
import type { DiagnosticView } from "@/lib/review/location";
import type { PolicySet } from "@/lib/review/policies/policy-set";
import type { VariableView } from "@/lib/review/variables";
import { redactor } from "@/lib/secrets/redact";
import { expressionText } from "@/lib/secrets/redacted";
import { withBreaches } from "./policies";

/** `problem` says why its source is of no use. The plan can be reviewed all the same. */
function open({ masked: json, files: uploaded, root }: StoredExternalPlan): ExternalPlan & { problem?: string } {
  const masked: MaskedPlan = JSON.parse(String(json));
  if (uploaded.size === 0) return { masked };
  try {
    const files = memoryFiles(uploaded, { root, cwd: "/workspace" });
    const configuration = loadConfiguration(files);
    const graph = graphOfSource(configuration, root);
    const [written, planned] = [graph, masked.declarations].map(
      (nodes) => new Set(nodes.flatMap(({ id, kind }) => (kind === "resource" ? id : []))),
    );
    const differing = [...written, ...planned].filter((id) => !written.has(id) || !planned.has(id));
    if (planned.size > 0 && differing.length > 0)
      return { masked, problem: `It is not the one that was planned: only one of the two has ${listed(differing)}.` };
    return { masked, source: { configuration, files, graph, workspace: "default" } };
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    const [{ summary, detail, span }] = error.diagnostics;
    return { masked, problem: `${span ? `${span.file.name}: ` : ""}${summary}. ${detail}` };
  }
}

const variablesOf = ({ variables, sensitiveNames }: MaskedPlan): VariableView[] =>
  variables.map(([name, value]) => ({
    name,
    constraint: "any",
    type: value.kind === "string" ? "string" : "expression",
    sensitive: sensitiveNames.includes(name),
    masked: value.kind === "secret",
    origin: "the plan",
    text: value.kind === "secret" ? undefined : value.kind === "string" ? value.text : expressionText(value, ""),
  }));

export async function reviewExternalPlan(
  stored: StoredExternalPlan,
  last: StoredExternalPlan | undefined,
  key: Uint8Array,
  policies?: PolicySet,
): Promise<PlanResult> {
  const { problem, ...now } = open(stored);
  const { masked } = now;
  const { plan, review, findings, diagnostics } = await analyseExternalPlan(now, {
    earlier: last && open(last),
    redact: redactor(key),
    root: stored.root,
  });
  const unused: DiagnosticView[] = problem
    ? [{ severity: "warning", summary: "The configuration was not used for this review", detail: problem }]
    : [];
  const counts = { ...summarize(plan.changes), imports: [] };
  const reviewed = { changes: plan.changes, findings, graph: review.graph, isExternal: true };
  return {
    variables: variablesOf(masked),
    diagnostics: [...diagnostics, ...unused],
    plan: {
      applyable: masked.applyable,
      ...packReview(review, counts, { findings: withBreaches(policies, reviewed), takesSnapshots: false }),
      policyHash: policies?.hash,
    },
  };
}
