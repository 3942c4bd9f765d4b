import { snippetOf } from "@/lib/cli/terraform/snippet";
import { detailWithLog, type Diagnostic } from "@/lib/hcl/diagnostic";
import { positionAt, type Span } from "@/lib/hcl/source";
import type { JsonObject } from "@/lib/values/json";

const bytesBefore = (text: string, offset: number): number => Buffer.byteLength(text.slice(0, offset));

function place(span: Span): JsonObject {
  const position = (offset: number) => ({
    ...positionAt(span.file, offset),
    byte: bytesBefore(span.file.text, offset),
  });
  const { context = null, code, line, start, end } = snippetOf(span);
  return {
    range: { filename: span.file.name, start: position(span.start), end: position(span.end) },
    snippet: {
      context,
      code,
      start_line: line,
      highlight_start_offset: bytesBefore(code, start),
      highlight_end_offset: bytesBefore(code, end),
      values: [],
    },
  };
}

export const diagnosticJson = (diagnostic: Diagnostic): JsonObject => ({
  severity: diagnostic.severity,
  summary: diagnostic.summary,
  detail: detailWithLog(diagnostic),
  address: diagnostic.address,
  ...(diagnostic.span && place(diagnostic.span)),
});
