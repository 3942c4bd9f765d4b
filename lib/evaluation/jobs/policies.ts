import { deflateSync, inflateSync } from "node:zlib";
import { parseFoldedJson } from "@/lib/collections/repeats";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { decodeChanges, decodePlan, encodeChanges } from "@/lib/engine/plan/file";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { openSnapshot } from "@/lib/evaluation/state";
import type { EarlierPlan, RulesToAsk, StateAnswer, StoredChanges } from "@/lib/jobs/policies";
import type { EncodedState } from "@/lib/jobs/state";
import { changeSetOf } from "@/lib/review/external-plans/masked-plan";
import { withoutStandIns } from "@/lib/review/external-plans/values";
import { type Finding, worstFirst } from "@/lib/review/findings/finding";
import type { GraphNode } from "@/lib/review/graph/graph";
import { askRules, UNKNOWN_BECAUSE } from "@/lib/review/policies/ask";
import { isContainer, lendersOf } from "@/lib/review/policies/facts";
import { isSupplier } from "@/lib/review/policies/images";
import { rulesOf } from "@/lib/review/policies/policy-set";
import type { Review } from "@/lib/review/review";
import { veil } from "@/lib/secrets/veil";
import { nullOf } from "@/lib/values/value";

/** A run's findings are one column, which every list of runs reads. */
const MOST_OF_A_RULE = 100;

type Planned = Readonly<{
  changes: readonly ResourceChange[];
  findings: readonly Finding[];
  graph?: readonly GraphNode[];
  isExternal?: boolean;
}>;

const veiled = (changes: readonly ResourceChange[], hide = veil): ResourceChange[] =>
  changes.map((change) => ({ ...change, before: hide(change.before), after: hide(change.after) }));

/** An external plan has a hash in each secret's place, which a rule must not take for the value. */
function ask(rules: RulesToAsk, { changes, findings, graph, isExternal }: Planned): Finding[] {
  const { workspace, isTrial } = rules;
  return askRules(
    rulesOf(rules),
    {
      workspace,
      findings,
      changes: isExternal ? veiled(changes, withoutStandIns) : isTrial ? veiled(changes) : changes,
    },
    {
      graph,
      unknownBecause: UNKNOWN_BECAUSE[isExternal ? "appliedElsewhere" : isTrial ? "onlyTried" : "notYetApplied"],
      mostOfARule: MOST_OF_A_RULE,
      standIns: isExternal ? changes : undefined,
    },
  );
}

/** A new plan's findings, with those of its workspace's rules. */
export const withBreaches = (rules: RulesToAsk | undefined, planned: Planned): readonly Finding[] =>
  rules ? worstFirst([...planned.findings, ...ask(rules, planned)]) : planned.findings;

/** All of a plan that a rule can read. */
export function packChanges(changes: readonly ResourceChange[]): Uint8Array {
  const borrows = changes.some((change) => lendersOf(change).length > 0);
  const read = changes.filter(
    (change) => change.action !== "no-op" || isSupplier(change) || (borrows && isContainer(change)),
  );
  return deflateSync(encodeChanges(read), { level: 1 });
}

function unpack(stored: StoredChanges): readonly ResourceChange[] {
  if ("packed" in stored) return decodeChanges(String(inflateSync(stored.packed)));
  if ("encodedPlan" in stored) return decodePlan(String(stored.encodedPlan)).changes;
  return changeSetOf(JSON.parse(String(stored.maskedPlan))).changes;
}

export function askOfPlan(rules: RulesToAsk, { changes, findings, reviewJson }: EarlierPlan): Finding[] {
  const graph = reviewJson && parseFoldedJson<Review>(String(reviewJson)).graph;
  return ask(rules, { changes: unpack(changes), findings, graph, isExternal: "maskedPlan" in changes });
}

/** Asks as if each resource in state were to be created now. A rule about a whole run says nothing of that. */
export async function askOfState(evaluation: Evaluation, rules: RulesToAsk, state: EncodedState): Promise<StateAnswer> {
  try {
    const { records } = await openSnapshot(evaluation, evaluation.offline(), state);
    const blank = { action: "create", before: nullOf(), replacePaths: [], configured: [] } as const;
    const changes = records.flatMap(({ record: { address, provider, deposed }, value }) =>
      deposed ? [] : { ...blank, address, provider, after: value },
    );
    const findings = askRules(
      rulesOf(rules).filter(({ types }) => types),
      { workspace: rules.workspace, findings: [], changes: rules.isTrial ? veiled(changes) : changes },
      { unknownBecause: UNKNOWN_BECAUSE.onlyTried },
    );
    return { findings };
  } catch (error) {
    const [{ summary, detail }] = evaluation.explain(error);
    return { findings: [], failure: `${summary}: ${detail}` };
  }
}
