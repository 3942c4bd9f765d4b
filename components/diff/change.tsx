"use client";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import type { Progress } from "@/components/run/progress";
import { ProgressLabel } from "@/components/run/progress-label";
import type { ChangeView } from "@/lib/review/changes";
import type { Location } from "@/lib/review/location";
import { KIND_LOOKS, KindSymbol } from "./kinds";
import { Rows } from "./rows";

type Props = Readonly<{
  change: ChangeView;
  location?: Location;
  progress?: Progress;
  selected: boolean;
  /** The first of the selected rows scrolls into view. */
  leads: boolean;
  onSelect(key: string): void;
  onShowSource(key: string): void;
  children?: ReactNode;
}>;

export const Change = memo(function Change({
  change,
  location,
  progress,
  selected,
  leads,
  onSelect,
  onShowSource,
  children,
}: Props): ReactNode {
  const { key, kind, order, notes, rows } = change;
  const [unfolded, setUnfolded] = useState(false);
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (leads) item.current?.scrollIntoView({ block: "nearest" });
  }, [leads]);

  const featured = rows.filter(({ folded }) => !folded);
  const foldedCount = rows.length - featured.length;
  return (
    <li
      ref={item}
      aria-label={key}
      className={clsx(
        "scroll-mt-12 border-b border-l-2 [contain-intrinsic-size:auto_120px] [content-visibility:auto]",
        selected ? "border-l-accent bg-accent/4" : "border-l-transparent",
      )}
    >
      <button
        type="button"
        aria-pressed={selected}
        onClick={() => onSelect(key)}
        className="flex w-full items-start gap-2 px-3 py-2.5 text-left -outline-offset-2"
      >
        <KindSymbol kind={kind} />
        <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3">
          <span className="mr-auto font-mono text-sm leading-5 font-semibold wrap-anywhere">{key}</span>
          <span data-tone={KIND_LOOKS[kind].tone} className="text-sm font-medium text-tone">
            {order ? `${kind}, ${order}` : kind}
          </span>
          {progress && <ProgressLabel progress={progress} />}
        </span>
      </button>
      <div className="grid grid-cols-1 gap-1.5 pr-3 pb-2.5 pl-10 empty:hidden max-sm:pl-4">
        {progress?.state === "running" && progress.message && (
          <p className="truncate text-xs text-muted">{progress.message}</p>
        )}
        {children}
        {notes.length > 0 && <p className="text-sm wrap-anywhere text-muted">{notes.join(" ")}</p>}
        {(unfolded || featured.length > 0) && (
          <Rows rows={unfolded ? [...featured, ...rows.filter(({ folded }) => folded)] : featured} />
        )}
        {rows.length > 0 && (
          <div className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
            {foldedCount > 0 && (
              <button
                type="button"
                aria-expanded={unfolded}
                onClick={() => setUnfolded(!unfolded)}
                className="flex min-h-6 items-center gap-0.5 hover:text-ink"
              >
                <ChevronRight className={clsx("size-3.5!", unfolded && "rotate-90")} />
                {foldedCount}{" "}
                {kind === "destroy"
                  ? "more"
                  : kind === "create"
                    ? "set by default or by the provider"
                    : "unchanged or set by the provider"}
              </button>
            )}
            {location && (
              <button
                type="button"
                onClick={() => onShowSource(key)}
                className="ml-auto min-h-6 font-mono hover:text-ink hover:underline"
              >
                {location.file}:{location.line}
              </button>
            )}
          </div>
        )}
      </div>
    </li>
  );
});
