"use client";
import clsx from "clsx";
import { ChevronRight, MessageSquare } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { ThreadView } from "@/components/comments/thread";
import { useJson } from "@/components/hooks/use-json";
import { Badge } from "@/components/ui/badge";
import { compareLines, type DiffLine, isChanged } from "@/lib/review/diff/lines";
import type { FileChange, RunFile } from "@/lib/server/runs/files";
import { ChangeLinks } from "./change-links";
import { type Annotations, FileLines, textOf } from "./file-lines";

type Props = Annotations & Readonly<{ url: string; path: string; change?: FileChange; startsOpen: boolean }>;

const TONES = { added: "green", changed: "amber", removed: "red" } as const;

/** With one version withheld, the other is shown as it is. */
function linesOf({ before, after }: RunFile, change?: FileChange): DiffLine[] {
  if (after && "withheld" in after) return [];
  const isWhole = !change || (before && "withheld" in before);
  return compareLines(textOf(isWhole ? after : before), textOf(after));
}

function remarkOn({ before, after }: RunFile, lines: readonly DiffLine[]): string | undefined {
  const shown = after ?? before;
  if (shown && "withheld" in shown) return shown.withheld;
  if (before && "withheld" in before) return `It cannot be compared with the one last applied. ${before.withheld}`;
  if (before && after && !lines.some(isChanged))
    return "It differs only in a masked value, or in a mark at its very start or end.";
  return lines.length === 0 ? "This file is empty." : undefined;
}

/** A file is fetched once it is open and near the view, so hundreds of them cost no more than a few. */
export function FileCard({ url, path, change, startsOpen, ...annotations }: Props): ReactNode {
  const { map, place, commenter, threads, drafts, mark } = annotations;
  const section = useRef<HTMLElement>(null);
  const [isNear, setIsNear] = useState(false);
  const [isOpen, setIsOpen] = useState(startsOpen || !!mark || threads.length + drafts.length > 0);
  const [lastMarked, setLastMarked] = useState(mark?.line);
  if (mark?.line !== lastMarked) {
    setLastMarked(mark?.line);
    if (mark) setIsOpen(true);
  }

  useEffect(() => {
    const element = section.current!;
    const observer = new IntersectionObserver(
      (seen) => seen.some(({ isIntersecting }) => isIntersecting) && setIsNear(true),
      {
        root: element.closest("[data-files]"),
        rootMargin: "600px",
      },
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const isWanted = isOpen && (isNear || !!mark);
  const { data: file, error } = useJson<RunFile>(isWanted ? `${url}&${new URLSearchParams({ path })}` : undefined);
  const lines = useMemo(() => (file ? linesOf(file, change) : []), [file, change]);
  const [added, removed] = useMemo(
    () => [lines.filter(({ before }) => !before).length, lines.filter(({ after }) => !after).length],
    [lines],
  );

  // A line that is shown brings itself into view.
  const isMarkedWhole = !!mark && (mark.line === 0 || (!!file && lines.length === 0));
  useEffect(() => {
    if (isMarkedWhole) section.current?.scrollIntoView({ block: "start" });
  }, [isMarkedWhole, file]);

  const remark = file && remarkOn(file, lines);
  const hasLine = ({ line }: (typeof threads)[number]): boolean =>
    !line?.isOutdated && lines.some((one) => (line?.removed ? one.before : one.after) === line?.line);
  return (
    // A file that is still to grow must not be what the browser holds in place.
    <section
      ref={section}
      role="group"
      aria-label={path}
      className={clsx("border-b", !file && "[overflow-anchor:none]")}
    >
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => {
          setIsOpen(!isOpen);
          if (!isOpen) place.showSource({ file: path, line: 0 });
        }}
        className={clsx(
          "flex min-h-8 w-full items-center gap-2 border-l-2 px-2.5 py-1 text-left text-xs -outline-offset-2 hover:bg-subtle",
          isOpen && "sticky top-0 z-2 border-b bg-subtle",
          mark ? "border-l-accent" : "border-l-transparent",
        )}
      >
        <ChevronRight className={clsx("text-muted", isOpen && "rotate-90")} />
        <span className={clsx("mr-auto min-w-0 font-mono wrap-anywhere", isOpen && "font-semibold")}>{path}</span>
        {threads.length > 0 && (
          <Badge>
            <MessageSquare aria-label="Comments:" /> {threads.length}
          </Badge>
        )}
        {added > 0 && <span className="font-mono text-green">+{added.toLocaleString("en")}</span>}
        {removed > 0 && <span className="font-mono text-red">−{removed.toLocaleString("en")}</span>}
        {change && (
          <span data-tone={TONES[change]} className="font-medium text-tone">
            {change}
          </span>
        )}
      </button>
      {isOpen && !file && (
        <p className="h-40 p-3 text-sm text-muted">
          {error ? `This file could not be loaded. ${error.message}` : isWanted && "Loading…"}
        </p>
      )}
      {isOpen && file && (
        <>
          <div className="grid grid-cols-1 gap-2 border-b bg-canvas px-3 py-1.5 last:border-b-0 empty:hidden">
            {remark && <p className="text-sm text-muted">{remark}</p>}
            <ChangeLinks label="This file causes" changes={map.causedBy({ file: path, line: 0 })} place={place} />
            {threads.map((thread) => !hasLine(thread) && <ThreadView key={thread.id} {...{ thread, commenter }} />)}
          </div>
          {lines.length > 0 && (
            <FileLines {...annotations} {...{ path, file, lines }} threads={threads.filter(hasLine)} />
          )}
        </>
      )}
    </section>
  );
}
