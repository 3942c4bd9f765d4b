"use client";
import { diffLines } from "diff";
import { applyEdits, format } from "jsonc-parser";
import { type ReactNode, useMemo } from "react";
import { useToggles } from "@/components/hooks/use-toggles";

/** Past this, the two texts are shown whole rather than compared. */
const MAX_EDITS = 2000;
const CONTEXT_LINES = 3;

function isJson(text: string): boolean {
  try {
    return /^\s*[[{]\s*[^\s\]}]/.test(text) && !!JSON.parse(text);
  } catch {
    return false;
  }
}

export const hasLines = (text = ""): boolean => text.trimEnd().includes("\n") || isJson(text);

/** Only the spacing changes: parsing it and writing it out again would round long numbers, and hide a change in one. */
const spread = (text: string): string =>
  isJson(text) ? applyEdits(text, format(text, undefined, { insertSpaces: true, tabSize: 2, eol: "\n" })) : text;

function compare(before: string, after: string): ReturnType<typeof diffLines> {
  const spaced = [spread(before), spread(after)];
  const [old, next] = spaced[0] === spaced[1] && before !== after ? [before, after] : spaced;
  return diffLines(old, next, { maxEditLength: MAX_EDITS }) ?? [...diffLines(old, ""), ...diffLines("", next)];
}

function Lines({ lines, symbol = " " }: Readonly<{ lines: readonly string[]; symbol?: string }>): ReactNode {
  return lines.map((line, number) => (
    <div key={number} className="flex pr-2">
      <span className="w-5 shrink-0 text-center text-tone select-none">{symbol}</span>
      <span className="min-h-lh min-w-0 whitespace-pre-wrap">{line}</span>
    </div>
  ));
}

export function LineDiff({ before = "", after = "" }: Readonly<{ before?: string; after?: string }>): ReactNode {
  const parts = useMemo(() => compare(before, after), [before, after]);
  const [unfolded, unfold] = useToggles<number>();
  return (
    <div tabIndex={0} className="my-1 max-h-96 overflow-auto rounded border bg-canvas py-1">
      {parts.map(({ added, removed, value }, index) => {
        const lines = value.replace(/\n$/, "").split("\n");
        if (added || removed)
          return (
            <div key={index} data-tone={added ? "green" : "red"} className="bg-tone/10">
              <Lines lines={lines} symbol={added ? "+" : "−"} />
            </div>
          );
        const from = index === 0 ? 0 : CONTEXT_LINES;
        const to = lines.length - (index === parts.length - 1 ? 0 : CONTEXT_LINES);
        if (parts.length === 1 || to - from < 2 || unfolded.has(index)) return <Lines key={index} lines={lines} />;
        return (
          <div key={index}>
            <Lines lines={lines.slice(0, from)} />
            <button
              type="button"
              onClick={() => unfold(index)}
              className="min-h-6 w-full bg-subtle pl-5 text-left font-sans text-muted hover:text-ink"
            >
              {to - from} unchanged lines
            </button>
            <Lines lines={lines.slice(to)} />
          </div>
        );
      })}
    </div>
  );
}
