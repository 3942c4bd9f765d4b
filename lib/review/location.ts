import { posix } from "node:path";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { positionAt, type Span } from "@/lib/hcl/source";

export type Location = Readonly<{ file: string; line: number; column: number; endLine: number; endColumn: number }>;

/** Holds no source text, which may be secret: a page looks that up for whoever may see it. */
export type DiagnosticView = Readonly<Omit<Diagnostic, "span"> & { location?: Location }>;

/** `root` is the root module's folder in the upload. */
export function locate({ file, start, end }: Span, root: string): Location {
  const last = positionAt(file, end);
  return { file: posix.join(root, file.name), ...positionAt(file, start), endLine: last.line, endColumn: last.column };
}

export const viewDiagnostic = ({ span, ...diagnostic }: Diagnostic, root: string): DiagnosticView => ({
  ...diagnostic,
  location: span && locate(span, root),
});
