import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { positionAt } from "@/lib/hcl/source";
import { memoryFiles } from "@/lib/language/files";

/** A string stands for a folder with just a main.tf. */
export function filesOf(texts) {
  const entries = Object.entries(typeof texts === "string" ? { "main.tf": texts } : texts);
  const contents = entries.map(([path, text]) => [path, { content: Buffer.from(text), mode: 0o644 }]);
  return memoryFiles(new Map(contents), { root: "", cwd: "/project" });
}

export const brief = ({ summary, span }) =>
  span ? `${span.file.name}:${positionAt(span.file, span.start).line} ${summary}` : summary;

/** The diagnostics that the work throws, or none. */
export function thrownBy(work) {
  try {
    work();
    return [];
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) return thrown.diagnostics;
    throw thrown;
  }
}
