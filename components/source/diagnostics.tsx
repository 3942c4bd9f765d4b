import type { ReactNode } from "react";
import { SourceLink } from "@/components/forges/source-link";
import { Notice } from "@/components/ui/notice";
import type { Location } from "@/lib/review/location";
import type { QuotedDiagnostic } from "@/lib/server/uploads/sources";

function QuotedLine({ text, number, at }: Readonly<{ text: string; number: number; at: Location }>): ReactNode {
  const characters = [...text];
  const isMarked = number >= at.line && number <= at.endLine;
  const start = number === at.line ? at.column - 1 : 0;
  const end = number === at.endLine ? at.endColumn - 1 : characters.length;
  return (
    <div className="flex">
      <span className="w-10 shrink-0 pr-3 text-right text-muted select-none">{number}</span>
      <span className="min-w-0 whitespace-pre-wrap">
        {isMarked ? (
          <>
            {characters.slice(0, start).join("")}
            <mark className="rounded-sm bg-tone/15 text-ink underline decoration-tone decoration-wavy underline-offset-4">
              {characters.slice(start, end).join("") || (number === at.line ? "\u00a0" : "")}
            </mark>
            {characters.slice(end).join("")}
          </>
        ) : (
          text
        )}
      </span>
    </div>
  );
}

export function Diagnostics({ diagnostics }: Readonly<{ diagnostics: readonly QuotedDiagnostic[] }>): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-2 empty:hidden">
      {diagnostics.map(({ severity, summary, detail, log, location, quote }, index) => (
        <Notice key={index} tone={severity === "error" ? "red" : "amber"}>
          <div className="flex flex-wrap justify-between gap-x-3">
            <b className="font-semibold">{summary}</b>
            {location && (
              <span className="font-mono text-xs text-muted">
                {location.file}:{location.line}
                <SourceLink file={location.file} line={location.line} />
              </span>
            )}
          </div>
          <p className="mt-0.5 whitespace-pre-wrap">{detail}</p>
          {log && (
            <pre
              aria-label="Its last output"
              tabIndex={0}
              className="mt-2 max-h-64 overflow-auto rounded border bg-surface p-2 font-mono text-xs whitespace-pre-wrap"
            >
              {log}
            </pre>
          )}
          {location && quote && (
            <div className="mt-2 mb-1 rounded border bg-surface py-1.5 pr-2 font-mono text-xs leading-5">
              {quote.lines.map((text, index) => (
                <QuotedLine key={index} text={text} number={quote.firstLine + index} at={location} />
              ))}
            </div>
          )}
        </Notice>
      ))}
    </div>
  );
}
