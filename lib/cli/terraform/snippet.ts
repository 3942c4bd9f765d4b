import { remember } from "@/lib/collections/maps";
import type { Body } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { parseFile } from "@/lib/hcl/parser";
import { linesOf, positionAt, type SourceFile, type Span } from "@/lib/hcl/source";

const bodies = new WeakMap<SourceFile, Body | undefined>();

const bodyOf = (file: SourceFile): Body | undefined =>
  remember(bodies, file, () => unlessInvalid(() => parseFile(file)));

/** `context` is the header of the block around a span. `start` and `end` are the span's offsets in `code`. */
type Snippet = Readonly<{ context?: string; line: number; code: string; start: number; end: number }>;

export function snippetOf(span: Span): Snippet {
  const lines = linesOf(span);
  const block = bodyOf(span.file)?.blocks.find(({ span: { start, end } }) => start <= span.start && span.start < end);
  return {
    context: block && [block.type, ...block.labels.map(({ text }) => JSON.stringify(text))].join(" "),
    line: positionAt(span.file, span.start).line,
    code: span.file.text.slice(lines.start, lines.end),
    start: span.start - lines.start,
    end: Math.min(span.end, lines.end) - lines.start,
  };
}
