import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Finding } from "@/lib/review/findings/finding";
import { covers, type Exception } from "./exceptions";
import { appliesTo, Judge, type Question, questionsOf } from "./judge";
import type { Rule } from "./rules";
import { type RunUnderRules, type Subject, Subjects } from "./subjects";

/** Holds an apply to the rules that block, as its values become known. Each method gives the first block, if there is one. */
export class Enforcer {
  private readonly rules: readonly Rule[];
  private readonly subjects: Subjects;
  private readonly judge: Judge;
  /** Whose result is not yet known. */
  private readonly open = new Map<string, Question[]>();
  private stepsLeft: number;

  constructor(
    rules: readonly Rule[],
    run: RunUnderRules,
    private readonly exceptions: readonly Exception[],
  ) {
    this.rules = rules.filter(({ level }) => level === "block");
    this.subjects = new Subjects(run, this.rules);
    this.judge = new Judge(this.subjects, "");
    this.stepsLeft = this.subjects.all.filter(({ action }) => action !== "delete").length;
  }

  atStart(): Finding | undefined {
    const { all } = this.subjects;
    return this.ask(this.rules.flatMap((rule) => questionsOf(rule, all)));
  }

  /** Every rule is asked, since `change.image` may have been a guess. */
  beforeStep(change: ResourceChange): Finding | undefined {
    const subject = this.subjects.put(change);
    if (!subject) return undefined;
    this.open.delete(subject.address);
    const own = this.rules.filter((rule) => appliesTo(rule, subject)).map((rule) => ({ rule, subject }));
    return this.ask([...own, ...this.takeOpen()]);
  }

  /** Some values, such as an id or a port that Docker picks, come only with the object. */
  afterStep(change: ResourceChange): Finding | undefined {
    const subject = this.subjects.put(change);
    // A rule about one change may have waited for another, through `run.changes`.
    const waiting = --this.stepsLeft === 0 ? this.subjects.all : subject ? [subject] : [];
    return this.ask([...waiting, undefined].flatMap((one) => this.takeOpen(one)));
  }

  private takeOpen(subject?: Subject): Question[] {
    const questions = this.open.get(subject?.address ?? "") ?? [];
    this.open.delete(subject?.address ?? "");
    return questions.map(({ rule }) => ({ rule, subject }));
  }

  private ask(questions: readonly Question[]): Finding | undefined {
    for (const question of questions) {
      const about = { rule: question.rule.name, address: question.subject?.address ?? "" };
      if (this.exceptions.some((exception) => covers(exception, about))) continue;
      const outcome = this.judge.outcome(question);
      if (outcome === "unknown") this.open.set(about.address, [...(this.open.get(about.address) ?? []), question]);
      else if (outcome !== "passed") return this.judge.finding(question, outcome);
    }
    return undefined;
  }
}
