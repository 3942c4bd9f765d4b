import type { GraphNode } from "@/lib/config/graph/nodes";
import type { Condition } from "@/lib/config/module";
import type { Execution } from "@/lib/engine/execution";
import { type Diagnostic, DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import type { CheckResult, CheckStatus } from "@/lib/state/state";
import { tryConvert } from "@/lib/values/convert";
import { quoteUnlessConcealed } from "@/lib/values/flags";
import { compareStrings } from "@/lib/values/text";
import { t } from "@/lib/values/type";

type Outcome = Readonly<{ status: CheckStatus; message?: string }>;

/** How a failed condition is reported. It points at the condition itself unless `span` says otherwise. */
export type FailureReport = Readonly<{
  code?: Diagnostic["code"];
  summary: string;
  severity: Diagnostic["severity"] | "none";
  span?: Span;
}>;

function checkedParts(node: GraphNode): Readonly<{ kind: CheckResult["kind"]; count: number }> {
  if (node.kind === "variable") return { kind: "var", count: node.variable.validations.length };
  if (node.kind === "output") return { kind: "output", count: node.output.preconditions.length };
  if (node.kind === "check") return { kind: "check", count: node.check.assertions.length };
  const count = node.kind === "resource" ? node.resource.preconditions.length + node.resource.postconditions.length : 0;
  return { kind: "resource", count };
}

const WITHHELD = "The condition failed. Its message is not shown, as it holds a secret.";

function failureMessage({ message }: Condition, scope: Scope, conceals: boolean): string {
  const text = tryConvert(evaluate(message, scope), t.string);
  if (text?.sensitive || text?.ephemeral) return WITHHELD;
  if (text?.kind === "unknown") return "The condition failed. Its message is known only after apply.";
  return text?.kind === "string"
    ? quoteUnlessConcealed(text.value.trim(), conceals ? [text] : [], WITHHELD)
    : fail(message.span, "Invalid error message", "It must be a string.");
}

function judge(rule: Condition, node: GraphNode, scope: Scope, conceals: boolean): Outcome {
  const result = tryConvert(evaluate(rule.condition, scope), t.bool);
  if (result?.kind === "unknown") return { status: "unknown" };
  if (result?.kind === "bool")
    return result.value ? { status: "pass" } : { status: "fail", message: failureMessage(rule, scope, conceals) };
  const summary = node.kind === "variable" ? "Invalid variable validation result" : "Invalid condition result";
  fail(rule.condition.span, summary, "A condition must come out as true or false.");
}

const worst = (statuses: readonly CheckStatus[]): CheckStatus =>
  (["error", "fail", "unknown"] as const).find((status) => statuses.includes(status)) ?? "pass";

/** Evaluates validations, pre- and postconditions and assertions, and remembers how each came out. */
export class Conditions {
  /** The instances of checks whose data source could not be read. */
  readonly unreadable = new Set<string>();
  private readonly outcomes = new Map<GraphNode, Map<string, Outcome[]>>();

  constructor(private readonly execution: Execution) {}

  /** A node that is reached and has no instances passes; one that is never reached stays unknown. */
  reach(node: GraphNode): void {
    if (checkedParts(node).count > 0) this.outcomes.set(node, new Map());
  }

  /** Throws a DiagnosticError with every rule that failed as an error. */
  check(
    node: GraphNode,
    address: string,
    rules: readonly Condition[],
    scope: Scope,
    blame: FailureReport,
  ): readonly Outcome[] {
    if (rules.length === 0) return [];
    const { conceals = false } = this.execution.environment;
    const problems: Diagnostic[] = [];
    const outcomes = rules.map((rule): Outcome => {
      try {
        const outcome: Outcome = this.unreadable.has(address) ? { status: "fail" } : judge(rule, node, scope, conceals);
        const { summary, severity, code, span = rule.condition.span } = blame;
        if (outcome.message !== undefined && severity !== "none") {
          const diagnostic = {
            severity,
            code,
            summary,
            detail: outcome.message,
            span,
            address: node.kind === "resource" ? address : undefined,
          };
          if (severity === "error") problems.push(diagnostic);
          else this.execution.report.add([diagnostic]);
        }
        return outcome;
      } catch (thrown) {
        if (!(thrown instanceof DiagnosticError)) throw thrown;
        problems.push(...thrown.diagnostics);
        return { status: "error" };
      }
    });
    const objects = this.outcomes.get(node);
    objects?.set(address, [...(objects.get(address) ?? []), ...outcomes]);
    if (problems.length > 0) throw new DiagnosticError(problems);
    return outcomes;
  }

  results(nodes: Iterable<GraphNode>): CheckResult[] {
    const results = [...nodes].flatMap((node): CheckResult[] => {
      const { kind, count } = checkedParts(node);
      if (count === 0) return [];
      const objects = Array.from(this.outcomes.get(node) ?? [], ([address, outcomes]) => ({
        address,
        status: worst([...outcomes.map(({ status }) => status), outcomes.length < count ? "unknown" : "pass"]),
        messages: outcomes.flatMap(({ message }) => message ?? []),
      })).sort((a, b) => compareStrings(a.address, b.address));
      const status = this.outcomes.has(node) ? worst(objects.map((object) => object.status)) : "unknown";
      return [{ kind, address: node.address, status, objects }];
    });
    return results.sort((a, b) => compareStrings(a.address, b.address));
  }
}
