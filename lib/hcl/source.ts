/** `lossy` says that some bytes were not UTF-8, and stand as U+FFFD in the text. */
export type SourceFile = Readonly<{ name: string; text: string; lossy?: boolean }>;

/** Offsets into `file.text`; lines are worked out only when a span is shown. */
export type Span = Readonly<{ file: SourceFile; start: number; end: number }>;

export type Position = Readonly<{ line: number; column: number }>;

const lineStartsByFile = new WeakMap<SourceFile, readonly number[]>();

function lineStarts(file: SourceFile): readonly number[] {
  let starts = lineStartsByFile.get(file);
  if (!starts) {
    starts = [0, ...Array.from(file.text.matchAll(/\n/g), (match) => match.index + 1)];
    lineStartsByFile.set(file, starts);
  }
  return starts;
}

/** Lines and columns count from 1. */
export function positionAt(file: SourceFile, offset: number): Position {
  const starts = lineStarts(file);
  let low = 0;
  for (let high = starts.length - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: [...file.text.slice(starts[low], offset)].length + 1 };
}

/** The whole lines that a span touches, without the last line ending. */
export function linesOf({ file, start, end }: Span): Span {
  const starts = lineStarts(file);
  const first = starts[positionAt(file, start).line - 1];
  const next = starts[positionAt(file, Math.max(start, end - 1)).line] ?? file.text.length;
  return { file, start: first, end: first + file.text.slice(first, next).replace(/\r?\n$/, "").length };
}
