import { groupBy } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Finding } from "@/lib/review/findings/finding";
import type { GraphNode } from "@/lib/review/graph/graph";
import { Judge, type Outcome, type Question, questionsOf } from "./judge";
import type { Rule } from "./rules";
import { type RunUnderRules, Subjects } from "./subjects";

/** Why a result may be unknown, and what then becomes of it. */
export const UNKNOWN_BECAUSE = {
  notYetApplied: "It reads a value that is known only after apply, and is asked again then.",
  appliedElsewhere: "It reads a value that is known only after an apply that Plandock does not do.",
  onlyTried: "It reads a secret, which a trial may not, or a value that is known only after apply.",
} as const;

type Options = Readonly<{
  unknownBecause?: string;
  /** Gives each finding its place in the configuration. */
  graph?: readonly GraphNode[];
  /** Past this many findings of one rule, the instances of a block share one. */
  mostOfARule?: number;
  /** For a plan whose secrets no one will ever show to a rule: its changes, with something known in the place of each. */
  standIns?: readonly ResourceChange[];
}>;

type Answer = Readonly<{ question: Question; outcome: Exclude<Outcome, "passed"> }>;

/** Gives a function for whether a result is unknown through a skipped check or a lost secret: with those made up, it would be known. */
function unanswerableIn(
  rules: readonly Rule[],
  run: RunUnderRules,
  judge: Judge,
  standIns: Options["standIns"],
): (question: Question) => boolean {
  const findings = run.findings.filter(({ skipped }) => !skipped);
  if (!standIns && findings.length === run.findings.length) return () => false;
  const madeUp = new Subjects({ ...run, findings, changes: standIns ?? run.changes }, rules);
  const [other, all] = [new Judge(madeUp, ""), madeUp.all];
  return (question) =>
    (!!standIns && judge.readsSecret(question)) ||
    other.outcome({ ...question, subject: question.subject && all[question.subject.position] }) !== "unknown";
}

/** A finding for each change that breaks a rule, or of which that cannot be told. */
export function askRules(
  rules: readonly Rule[],
  run: RunUnderRules,
  { unknownBecause = UNKNOWN_BECAUSE.notYetApplied, graph = [], mostOfARule = Infinity, standIns }: Options = {},
): Finding[] {
  if (rules.length === 0) return [];
  const subjects = new Subjects(run, rules);
  const [judge, all] = [new Judge(subjects, unknownBecause), subjects.all];
  const isUnanswerable = unanswerableIn(rules, run, judge, standIns);
  const places = new Map(graph.map(({ id, location }) => [id, location]));

  function findingOf([{ question, outcome }, ...others]: readonly Answer[]): Finding {
    const block = question.subject?.block ?? "";
    const place = places.get(block);
    const finding = { ...judge.finding(question, outcome), location: place && { file: place.file, line: place.line } };
    if (others.length === 0) return finding;
    return {
      ...finding,
      address: block,
      message: `${finding.message} This stands for ${others.length + 1} instances.`,
    };
  }

  return rules.flatMap((rule) => {
    const answers: Answer[] = [];
    const outcomeOf = judge.outcomesOf(rule);
    for (const question of questionsOf(rule, all)) {
      const found = outcomeOf(question);
      const outcome = found === "unknown" && isUnanswerable(question) ? "unanswerable" : found;
      if (outcome !== "passed") answers.push({ question, outcome });
    }
    const rest = groupBy(answers.slice(mostOfARule), ({ question, outcome }) => outcome + question.subject?.block);
    return [...answers.slice(0, mostOfARule).map((answer) => [answer]), ...rest.values()].map(findingOf);
  });
}
