// Evaluates rules, and words what comes of that.
import { remember } from "@/lib/collections/maps";
import type { Expression } from "@/lib/hcl/ast";
import { type Diagnostic, DiagnosticError, error } from "@/lib/hcl/diagnostic";
import { positionAt } from "@/lib/hcl/source";
import { evaluate } from "@/lib/language/evaluate";
import { memoryFiles } from "@/lib/language/files";
import { traversals } from "@/lib/language/traversals";
import { type Finding, POLICY } from "@/lib/review/findings/finding";
import { veil } from "@/lib/secrets/veil";
import { tryConvert } from "@/lib/values/convert";
import { typeName } from "@/lib/values/describe";
import { containsConcealed, SECRET_TEXT } from "@/lib/values/flags";
import { t } from "@/lib/values/type";
import type { Value } from "@/lib/values/value";
import { Likeness } from "./likeness";
import { DEFAULT_ACTIONS, EVERY_TYPE, type Rule } from "./rules";
import type { Subject, Subjects } from "./subjects";

const LONGEST_TEXT = 1000;
const NO_FILES = memoryFiles(new Map(), { root: "", cwd: "/" });

/** `unanswerable` is unknown for good: no later step brings what the rule lacks. */
export type Outcome = "passed" | "broken" | "unknown" | "unanswerable" | "invalid";

/** A rule, and the change that it is asked about, unless that is the whole run. */
export type Question = Readonly<{ rule: Rule; subject?: Subject }>;

export const appliesTo = ({ types = [], actions = DEFAULT_ACTIONS }: Rule, { type, action }: Subject): boolean =>
  (types.includes(type) || types.includes(EVERY_TYPE)) && actions.includes(action);

export function questionsOf(rule: Rule, subjects: readonly Subject[]): Question[] {
  if (rule.types) return subjects.filter((subject) => appliesTo(rule, subject)).map((subject) => ({ rule, subject }));
  return !rule.actions || subjects.some(({ action }) => rule.actions!.includes(action)) ? [{ rule }] : [];
}

const shortened = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

export class Judge {
  private readonly variables = new Map<string, Value>();
  private readonly scope = {
    variables: this.variables,
    files: NO_FILES,
    phase: "apply",
    planTime: new Date().toISOString().replace(/\.\d+/, ""),
  } as const;
  private readonly veiled = new WeakMap<Value, Value>();
  private readonly readsRun = new Map<Expression, boolean>();
  private readonly likeness = new Likeness();

  /** `whenUnknown` ends the message of a result that the plan cannot tell. */
  constructor(
    private readonly subjects: Subjects,
    private readonly whenUnknown: string,
  ) {}

  /** Only this sees secrets, and it gives back no text. */
  outcome(question: Question): Outcome {
    const result = this.requirement(question, false);
    if ("summary" in result) return "invalid";
    return result.kind !== "bool" ? "unknown" : result.value ? "passed" : "broken";
  }

  readsSecret(question: Question): boolean {
    const result = this.requirement(question, false);
    return !("summary" in result) && containsConcealed(result);
  }

  /** `outcome`, for many questions of one rule while no value changes. */
  outcomesOf(rule: Rule): (question: Question) => Outcome {
    const keyOf = this.likeness.keyFor(rule.require);
    const known = new Map<string | number, Outcome>();
    return (question) => {
      if (!keyOf || !question.subject) return this.outcome(question);
      const key = keyOf(question.subject);
      return known.get(key) ?? known.set(key, this.outcome(question)).get(key)!;
    };
  }

  /** The words come from values whose secrets are veiled, so no expression can put anything of one into them. */
  finding(question: Question, outcome: Exclude<Outcome, "passed">): Finding {
    const { rule, subject } = question;
    const severity = rule.level === "block" && outcome !== "unknown" ? "error" : "warning";
    const finding = { code: POLICY, rule: rule.name, severity, address: subject?.address ?? "" } as const;
    if (outcome === "invalid") {
      const message = `The rule cannot be evaluated, so it counts as broken. ${this.whyInvalid(question)}`;
      return { ...finding, message, fix: "Have an admin mend the rule." };
    }
    const said = this.text(rule.message, question) || "The rule is broken.";
    const fix = (rule.fix && this.text(rule.fix, question)) || "Change the configuration so that the rule holds.";
    if (outcome === "broken") return { ...finding, message: said, fix };
    if (outcome === "unanswerable") {
      const why = "It reads a secret of a plan made elsewhere, or needs a check that could not run.";
      const message = `The rule's result cannot be told, so it counts as broken. ${why} Its message: ${said}`;
      return { ...finding, message, fix: "Check that yourself, and have an admin make an exception." };
    }
    return { ...finding, message: `The rule's result is unknown. ${this.whenUnknown} Its message: ${said}`, fix };
  }

  private evaluate(expression: Expression, { subject }: Question, isVeiled: boolean): Value | Diagnostic {
    const { variables, subjects } = this;
    const shown = (value: Value): Value => (isVeiled ? remember(this.veiled, value, () => veil(value)) : value);
    if (subject) variables.set("change", shown(subject.value));
    else variables.delete("change");
    if (remember(this.readsRun, expression, () => traversals(expression).some(({ root }) => root === "run")))
      variables.set("run", shown(subjects.run));
    try {
      return evaluate(expression, this.scope);
    } catch (thrown) {
      if (!(thrown instanceof DiagnosticError)) throw thrown;
      return thrown.diagnostics[0];
    }
  }

  private requirement(question: Question, isVeiled: boolean): Value | Diagnostic {
    const { require } = question.rule;
    const value = this.evaluate(require, question, isVeiled);
    if ("summary" in value || value.kind === "bool") return value;
    const truth = value.kind === "null" ? undefined : tryConvert(value, t.bool);
    if (truth) return truth;
    const found = value.kind === "null" ? "null" : typeName(value.type);
    return error(require.span, "Invalid result", `require must be true or false, but this is ${found}.`);
  }

  private whyInvalid(question: Question): string {
    const problem = this.requirement(question, true);
    if (!("summary" in problem)) return "The reason is not shown, as it depends on a secret.";
    const { file, start } = problem.span ?? question.rule.span;
    return shortened(`${problem.summary} in ${file.name} line ${positionAt(file, start).line}: ${problem.detail}`);
  }

  /** A template goes part by part, so that one secret or unknown does not take the whole sentence with it. */
  private text(expression: Expression, question: Question): string {
    const parts = (expression.kind === "template" ? expression.parts : [expression]).map((part) => {
      if (part.kind === "literal") return String(part.value);
      const value = this.evaluate(part, question, true);
      if ("summary" in value) return "(cannot be evaluated)";
      if (containsConcealed(value)) return SECRET_TEXT;
      if (value.kind === "unknown") return "(known after apply)";
      const text = tryConvert(value, t.string);
      return text?.kind === "string" ? text.value : value.kind === "null" ? "null" : `(${typeName(value.type)})`;
    });
    return shortened(parts.join("").trim());
  }
}
