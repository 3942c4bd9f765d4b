import { type Diagnostic, DiagnosticError, error } from "@/lib/hcl/diagnostic";
import type { SourceFile } from "@/lib/hcl/source";
import { traversals } from "@/lib/language/traversals";
import { readRules, type Rule } from "./rules";

function strayNames({ types, require, message, fix }: Rule): Diagnostic[] {
  return [require, message, fix ?? []]
    .flat()
    .flatMap(traversals)
    .filter(({ root }) => root !== "run" && !(types && root === "change"))
    .map(({ root, span }) =>
      error(
        span,
        "Unknown variable",
        root === "change"
          ? "A rule without types is asked once, about the whole run. Set types, or loop over run.changes."
          : `A rule can read change and run, and has no "${root}".`,
      ),
    );
}

/** A file's rules, and what is wrong with them whatever the plan. The editor marks the same that a save refuses. */
export function lintRules(file: SourceFile): Readonly<{ rules: readonly Rule[]; problems: readonly Diagnostic[] }> {
  try {
    const rules = readRules([file]);
    const empty = error({ file, start: 0, end: 0 }, "No rule", 'Write at least one, as rule "NAME" { … }.');
    return { rules, problems: rules.length > 0 ? rules.flatMap(strayNames) : [empty] };
  } catch (thrown) {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    return { rules: [], problems: thrown.diagnostics };
  }
}
