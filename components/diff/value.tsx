import { diffLines } from "diff";
import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import type { Shown } from "@/lib/review/redacted";

const isUrl = (text: string): boolean => /^https?:\/\/\S+$/.test(text) && URL.canParse(text);

export const isMultiline = (value: Shown | undefined): boolean =>
  value?.kind === "string" && value.text.trimEnd().includes("\n");

/** With `linked`, a web address is a link. */
export function ValueText({ value: { kind, text }, linked }: Readonly<{ value: Shown; linked?: boolean }>): ReactNode {
  if (kind === "literal") return text;
  if (kind === "string") {
    return linked && isUrl(text) ? (
      <a href={text} target="_blank" rel="noreferrer" className="link">
        {text}
      </a>
    ) : (
      JSON.stringify(text)
    );
  }
  return (
    <span className="font-sans whitespace-nowrap text-muted italic">
      {kind === "secret" && <Lock className="mr-1 inline size-3! align-[-1px]" />}
      {text}
    </span>
  );
}

/** Past this, the two texts are shown whole rather than compared. */
const MAX_EDITS = 2000;

export function LineDiff({ before = "", after = "" }: Readonly<{ before?: string; after?: string }>): ReactNode {
  const parts = diffLines(before, after, { maxEditLength: MAX_EDITS }) ?? [
    ...diffLines(before, ""),
    ...diffLines("", after),
  ];
  return (
    <div tabIndex={0} className="my-1 max-h-96 overflow-auto rounded border bg-canvas py-1">
      {parts.map(({ added, removed, value }, index) => (
        <div
          key={index}
          data-tone={added ? "green" : removed ? "red" : "grey"}
          className={added || removed ? "bg-tone/10" : undefined}
        >
          {value
            .replace(/\n$/, "")
            .split("\n")
            .map((line, number) => (
              <div key={number} className="flex pr-2">
                <span className="w-5 shrink-0 text-center text-tone select-none">
                  {added ? "+" : removed ? "−" : " "}
                </span>
                <span className="min-h-lh min-w-0 whitespace-pre-wrap">{line}</span>
              </div>
            ))}
        </div>
      ))}
    </div>
  );
}
