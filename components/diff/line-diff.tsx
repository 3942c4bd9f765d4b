"use client";
import { diffLines } from "diff";
import { format } from "jsonc-parser";
import { type ReactNode, useMemo, useState } from "react";
import { useToggles } from "@/components/hooks/use-toggles";
import { plural } from "@/components/ui/plural";

/** Past this, the two texts are shown whole rather than compared. */
const MAX_EDITS = 2000;
const CONTEXT_LINES = 3;
/** So much of a large value is drawn at first, and twice as much with each click. */
const [FIRST_LINES, FIRST_CHARACTERS] = [500, 20_000];

const FOLD = "min-h-6 w-full bg-subtle pl-5 text-left font-sans text-muted hover:text-ink";

function isJson(text: string): boolean {
  try {
    return /^\s*[[{]\s*[^\s\]}]/.test(text) && !!JSON.parse(text);
  } catch {
    return false;
  }
}

export const hasLines = (text = ""): boolean => text.trimEnd().includes("\n") || isJson(text);

/** Only the spacing changes: parsing it and writing it out again would round long numbers, and hide a change in one. */
function spread(text: string): string {
  if (!isJson(text)) return text;
  // The library's own way to apply edits copies the text for each one.
  let [spaced, at] = ["", 0];
  for (const { offset, length, content } of format(text, undefined, { insertSpaces: true, tabSize: 2, eol: "\n" })) {
    spaced += text.slice(at, offset) + content;
    at = offset + length;
  }
  return spaced + text.slice(at);
}

function compare(before: string, after: string): ReturnType<typeof diffLines> {
  const spaced = [spread(before), spread(after)];
  const [old, next] = spaced[0] === spaced[1] && before !== after ? [before, after] : spaced;
  return diffLines(old, next, { maxEditLength: MAX_EDITS }) ?? [...diffLines(old, ""), ...diffLines("", next)];
}

function Lines({ lines, symbol = " " }: Readonly<{ lines: readonly string[]; symbol?: string }>): ReactNode {
  const [scale, setScale] = useState(1);
  const shown: string[] = [];
  let room = scale * FIRST_CHARACTERS;
  for (const line of lines.slice(0, scale * FIRST_LINES)) {
    shown.push(line.length > room ? `${line.slice(0, room)}…` : line);
    if ((room -= line.length) < 0) break;
  }
  const left = lines.length - shown.length;
  return (
    <>
      {shown.map((line, number) => (
        <div key={number} className="flex pr-2">
          <span className="w-5 shrink-0 text-center text-tone select-none">{symbol}</span>
          <span className="min-h-lh min-w-0 whitespace-pre-wrap">{line}</span>
        </div>
      ))}
      {(left > 0 || room < 0) && (
        <button type="button" onClick={() => setScale(2 * scale)} className={FOLD}>
          {left > 0 ? plural(left, "more line") : "More of this line"}
        </button>
      )}
    </>
  );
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
            <button type="button" onClick={() => unfold(index)} className={FOLD}>
              {to - from} unchanged lines
            </button>
            <Lines lines={lines.slice(to)} />
          </div>
        );
      })}
    </div>
  );
}
