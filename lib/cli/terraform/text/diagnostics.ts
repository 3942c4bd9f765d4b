import { columns, hasColour, paint, print, printError, wrap } from "@/lib/cli/terminal";
import { snippetOf } from "@/lib/cli/terraform/snippet";
import { groupBy } from "@/lib/collections/maps";
import { detailWithLog, type Diagnostic } from "@/lib/hcl/diagnostic";
import { positionAt, type Span } from "@/lib/hcl/source";

function sourceLines(span: Span): string {
  const { context, line, code, start, end } = snippetOf(span);
  const underlined = code.slice(start, end).replace(/.+/g, (text) => paint("underline", text));
  const lines = (code.slice(0, start) + underlined + code.slice(Math.max(start, end))).split(/\r?\n/);
  const numbered = lines.map((text, at) => `${String(line + at).padStart(4)}: ${text}\n`).join("");
  return `  on ${span.file.name} line ${line}${context ? `, in ${context}` : ""}:\n${numbered}`;
}

export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { severity, summary, span, address } = diagnostic;
  const [label, colour] = severity === "error" ? (["Error: ", "red"] as const) : (["Warning: ", "yellow"] as const);
  const place = (address && span ? `  with ${address},\n` : "") + (span ? `${sourceLines(span)}\n` : "");
  const explanation = wrap(detailWithLog(diagnostic), columns() - (hasColour() ? 2 : 0));
  const text = `${paint(["bold", colour], label)}${paint("bold", summary)}\n\n${place}${explanation}`.trimEnd();
  if (!hasColour()) return `\n${text}`;
  return [paint(colour, "╷"), text.replace(/^/gm, `${paint(colour, "│")} `), paint(colour, "╵")].join("\n");
}

/** Warnings of one kind are shown once, with a count of the others. Each failed check says something of its own. */
function consolidate(warnings: readonly Diagnostic[]): Diagnostic[] {
  const groups = groupBy(warnings, ({ span, code, summary, detail }) => {
    const standsAlone = !span || code === "check-assertion";
    return summary + (standsAlone ? `${span?.start} ${detail}` : "");
  });
  return Array.from(groups.values(), ([first, ...others]) => {
    const repeats = others.filter(
      ({ span, detail }) => span?.start !== first.span?.start || detail !== first.detail,
    ).length;
    const more = repeats === 1 ? "one more similar warning" : `${repeats} more similar warnings`;
    return repeats ? { ...first, detail: `${first.detail}\n\n(and ${more} elsewhere)` } : first;
  });
}

/** Warnings go to standard output and errors to standard error, as Terraform sends them. */
export function printDiagnostics(diagnostics: readonly Diagnostic[], { compact = false } = {}): void {
  const warnings = consolidate(diagnostics.filter(({ severity }) => severity === "warning"));
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (compact && errors.length === 0 && warnings.length > 0) {
    const place = (span?: Span): string =>
      span ? `\n  on ${span.file.name} line ${positionAt(span.file, span.start).line}` : "";
    return print(`\nWarnings:\n\n${warnings.map(({ summary, span }) => `- ${summary}${place(span)}`).join("\n")}`);
  }
  for (const warning of warnings) print(formatDiagnostic(warning));
  for (const error of errors) printError(formatDiagnostic(error));
}
