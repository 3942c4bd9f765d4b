import type { Span } from "./source";

/** The problems that some code acts on. No code reads the words of a message. */
export type DiagnosticCode =
  | "check-assertion"
  | "host-unreachable"
  | "read-only-attribute"
  | "undeclared-variable"
  | "undone"
  | "unsupported-version";

export type Diagnostic = Readonly<{
  severity: "error" | "warning";
  code?: DiagnosticCode;
  /** Terraform's wording, where Terraform has the same problem. */
  summary: string;
  /** Names the thing and the way out. Never holds a sensitive value. */
  detail: string;
  span?: Span;
  /** The resource instance that the problem belongs to. */
  address?: string;
  /** What a container wrote. It is kept apart because not everyone who sees the problem may read it. */
  log?: string;
}>;

/** One or more problems that the user can mend. Any other exception is a fault of ours. */
export class DiagnosticError extends Error {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n"));
  }
}

export const error = (span: Span | undefined, summary: string, detail: string): Diagnostic => ({
  severity: "error",
  summary,
  detail,
  span,
});

export const warning = (span: Span | undefined, summary: string, detail: string): Diagnostic => ({
  severity: "warning",
  summary,
  detail,
  span,
});

export function fail(span: Span | undefined, summary: string, detail: string): never {
  throw new DiagnosticError([error(span, summary, detail)]);
}

export const detailWithLog = ({ detail, log }: Diagnostic): string =>
  log ? `${detail}\n\nIts log ends:\n${log.replace(/^/gm, "  ")}` : detail;

export const hasErrors = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === "error");

export function unlessInvalid<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) return undefined;
    throw thrown;
  }
}
