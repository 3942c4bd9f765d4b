"use client";
import clsx from "clsx";
import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { KIND_LOOKS, KindSymbol } from "@/components/diff/kinds";
import type { Progress } from "@/components/run/progress";
import { ProgressLabel } from "@/components/run/progress-label";
import { copy } from "@/components/ui/copy";
import { Menu, MenuItem } from "@/components/ui/menu";
import type { Entry } from "@/lib/review/diff/outline";
import { ChangeDetail } from "./change-detail";
import type { Depth } from "./list-filters";
import type { Place } from "./use-place";
import { useDetail } from "./use-review";

/** What a page adds to a change: beside its address, under it, and in its menu. */
export type Extras = Readonly<{ badges?: ReactNode; body?: ReactNode; menuItems?: ReactNode }>;

type Props = Readonly<{
  url: string;
  index: number;
  entry: Entry;
  repeats: boolean;
  depth: Depth;
  place: Place;
  progress?: Progress;
  extras?: Extras;
}>;

export function Change({ url, index, entry, repeats, depth, place, progress, extras }: Props): ReactNode {
  const { key, block, kind, order } = entry;
  const isChosen = place.selection === key;
  const isBrief = repeats && !isChosen && depth !== "everything";
  const detail = useDetail(url, isBrief ? -1 : index);
  return (
    <div
      className={clsx(
        "border-b border-l-2",
        isChosen || place.selection === block ? "border-l-accent bg-accent/4" : "border-l-transparent",
      )}
    >
      <div className="flex items-start pr-1.5">
        <button
          type="button"
          aria-pressed={isChosen || place.selection === block}
          onClick={() => place.select(isChosen ? "" : key)}
          className="flex min-w-0 flex-1 items-start gap-2 py-2 pr-1.5 pl-3 text-left -outline-offset-2"
        >
          <KindSymbol kind={kind} />
          <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
            <span className="mr-auto font-mono text-sm leading-5 font-semibold wrap-anywhere">{key}</span>
            {extras?.badges}
            <span data-tone={isBrief ? "grey" : KIND_LOOKS[kind].tone} className="text-sm font-medium text-tone">
              {isBrief ? "the same change" : order ? `${kind}, ${order}` : kind}
            </span>
            {progress && <ProgressLabel progress={progress} />}
          </span>
        </button>
        <span className="pt-1">
          <Menu label="More" icon={<Ellipsis />}>
            <MenuItem onSelect={() => copy(key, `The address is ${key}`)}>Copy the address</MenuItem>
            {extras?.menuItems}
          </Menu>
        </span>
      </div>
      <div className="grid grid-cols-1 gap-1.5 pr-3 pb-2 pl-10 empty:hidden max-sm:pl-4">
        {progress?.state === "running" && progress.message && (
          <p className="truncate text-xs text-muted">{progress.message}</p>
        )}
        {extras?.body}
        {!isBrief && !detail && <p className="h-16 text-xs text-muted">Loading…</p>}
        {detail && (
          <ChangeDetail
            key={depth}
            {...{ detail, kind }}
            depth={isChosen && depth === "summary" ? "changed" : depth}
            onShowSource={place.hasSource ? (line) => place.showSource(line, key) : undefined}
          />
        )}
      </div>
    </div>
  );
}
