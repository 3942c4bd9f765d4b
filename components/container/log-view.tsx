"use client";
import { ArrowDownToLine, Download } from "lucide-react";
import { type ReactNode, type UIEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { buttonStyle } from "@/components/ui/button-style";
import { SearchInput } from "@/components/ui/fields";
import { plural } from "@/components/ui/plural";
import type { LiveLog } from "@/lib/jobs/live";
import type { LogLine } from "@/lib/providers/docker/health/log-tail";

const NEAR_END_PX = 24;
const MOST_MARKS = 10;

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

const patternOf = (query: string): RegExp => new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");

function marked(text: string, pattern: RegExp): ReactNode {
  const parts = text.split(pattern, 2 * MOST_MARKS);
  const mark = (part: string, index: number): ReactNode =>
    index % 2 ? (
      <mark key={index} className="rounded-xs bg-amber/25 text-ink">
        {part}
      </mark>
    ) : (
      part
    );
  return [...parts.map(mark), text.slice(parts.join("").length)];
}

function Line({ at, text, pattern }: LogLine & Readonly<{ pattern?: RegExp }>): ReactNode {
  return (
    <div className="flex min-h-4.5 gap-2.5">
      {at && (
        <time dateTime={at} title={at} className="shrink-0 text-muted select-none">
          {clock.format(new Date(at))}
        </time>
      )}
      <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">{pattern ? marked(text, pattern) : text}</span>
    </div>
  );
}

/** It stays at the newest line. Scrolling up, or selecting text, holds the lines still. */
export function LogView({ log: newest, fileUrl }: Readonly<{ log: LiveLog; fileUrl: string }>): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const [held, setHeld] = useState<LiveLog>();
  const { lines, isCut } = held ?? newest;
  const rows = useMemo(() => {
    const pattern = query ? patternOf(query) : undefined;
    const matching = (lines ?? []).filter(({ text }) => pattern?.test(text) ?? true);
    return matching.map((line, index) => <Line key={index} {...line} pattern={pattern} />);
  }, [lines, query]);
  useLayoutEffect(() => {
    if (!held) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [held, rows]);

  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent): void =>
    setHeld(scrollHeight - scrollTop - clientHeight > NEAR_END_PX ? (held ?? newest) : undefined);
  const holdSelection = (): void => void (getSelection()?.isCollapsed || setHeld(held ?? newest));
  const counted = `${isCut ? "the last " : ""}${plural(lines?.length ?? 0, "line")}`;
  return (
    <>
      <div className="flex flex-wrap items-center gap-2 px-4 py-2">
        <h3 className="font-semibold">Log</h3>
        <p className="mr-auto text-xs text-muted">
          {held ? "Paused" : "Following"} · {query ? `${rows.length} of ${counted}` : counted}
        </p>
        <div className="flex gap-2 max-sm:basis-full">
          <SearchInput
            label="Search the log"
            code
            value={query}
            onValue={setQuery}
            className="h-8 font-sans! sm:w-48!"
          />
          <a href={fileUrl} download className={buttonStyle()}>
            <Download /> Download
          </a>
        </div>
      </div>
      <div className="relative">
        <div
          ref={box}
          role="log"
          aria-label="Log"
          aria-live="off"
          tabIndex={0}
          onScroll={onScroll}
          onPointerUp={holdSelection}
          className="h-64 overflow-y-auto border-t bg-canvas px-4 py-2 font-mono text-xs leading-4.5 -outline-offset-2 [overflow-anchor:none]"
        >
          {rows}
          {rows.length === 0 && (
            <p className="font-sans text-sm text-muted">
              {!query
                ? "It has logged nothing."
                : `No line here has that.${isCut ? " The download goes further back." : ""}`}
            </p>
          )}
        </div>
        {held && (
          <Button look="primary" onClick={() => setHeld(undefined)} className="absolute right-5 bottom-3">
            <ArrowDownToLine /> Follow
          </Button>
        )}
      </div>
    </>
  );
}
