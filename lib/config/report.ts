import { type Diagnostic, type DiagnosticCode, DiagnosticError, error, hasErrors, warning } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";

/** Gathers problems, so that one mistake does not hide the next. */
export class Report {
  /** Most reports stay empty, and there are several for each instance. */
  private found?: Map<string, Diagnostic>;

  get diagnostics(): Diagnostic[] {
    return [...(this.found?.values() ?? [])];
  }

  /** A repeat is dropped: a module that is called twice has its mistakes once. */
  add(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) {
      const { summary, detail, span, address } = diagnostic;
      (this.found ??= new Map()).set([summary, detail, span?.file.name, span?.start, address].join("\n"), diagnostic);
    }
  }

  error(span: Span | undefined, summary: string, detail: string, code?: DiagnosticCode): undefined {
    this.add([{ ...error(span, summary, detail), code }]);
  }

  warn(span: Span | undefined, summary: string, detail: string, code?: DiagnosticCode): void {
    this.add([{ ...warning(span, summary, detail), code }]);
  }

  /** Keeps what a DiagnosticError holds. Anything else is a fault of ours, and is thrown on. */
  caught(thrown: unknown): undefined {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    this.add(thrown.diagnostics);
  }

  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (thrown) {
      return this.caught(thrown);
    }
  }

  throwErrors(): void {
    if (this.found && hasErrors(this.diagnostics)) throw new DiagnosticError(this.diagnostics);
  }
}
