"use client";
import clsx from "clsx";
import { ChevronDown, Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { WithIds } from "@/components/diff/ids";
import { KIND_LOOKS, KindSymbol } from "@/components/diff/kinds";
import { Path } from "@/components/diff/rows";
import type { Progress } from "@/components/run/progress";
import { ProgressLabel } from "@/components/run/progress-label";
import { copy } from "@/components/hooks/copy";
import { iconButtonStyle, Menu, MenuItem } from "@/components/ui/menu";
import { groupBy } from "@/lib/collections/maps";
import { ChangeDetail } from "./change-detail";
import type { Depth } from "./list-filters";
import { type ChangeItem, isSelected, sharedName } from "./list-items";
import type { Place } from "./use-place";
import { useDetail } from "./use-review";

/** What a page adds to a change: beside its address, under it, and in its menu. */
export type Extras = Readonly<{ badges?: ReactNode; body?: ReactNode; menuItems?: ReactNode }>;

type Props = Readonly<{
  url: string;
  item: ChangeItem;
  depth: Depth;
  place: Place;
  /** Of each of its entries that an apply has reached. */
  progress: readonly Progress[];
  extras?: Extras;
  onToggle(): void;
}>;

/** Instances in the same state share a label. */
function ProgressLabels({ progress, total }: Pick<Props, "progress"> & Readonly<{ total: number }>): ReactNode {
  return Array.from(
    groupBy(progress, ({ state, label }) => label ?? state),
    ([label, all]) => (
      <ProgressLabel
        key={label}
        progress={total === 1 ? all[0] : { state: all[0].state, label: `${all.length.toLocaleString("en")} ${label}` }}
      />
    ),
  );
}

export function Change({ url, item, depth, place, progress, extras, onToggle }: Props): ReactNode {
  const { entries, index, target, repeats, isOpen, isInstance, under } = item;
  const [entry, count, name] = [entries[0], entries.length, sharedName(entries)];
  const { kind, order } = entry;
  const isChosen = place.selection === target;
  const isLit = isChosen || (count > 1 ? place.selection === entry.block : isSelected(entry, place.selection));
  const isBrief = repeats && !isChosen && depth !== "everything";
  const detail = useDetail(url, isBrief ? -1 : index);
  const message = progress.find(({ state, message }) => state === "running" && message)?.message;
  return (
    <div
      className={clsx(
        "border-b border-l-2",
        isLit ? "border-l-accent bg-accent/4" : "border-l-transparent",
        isInstance && "pl-7",
      )}
    >
      <div className="flex items-start pr-1.5">
        <button
          type="button"
          aria-pressed={isLit}
          onClick={() => place.select(isChosen ? "" : target)}
          className="group/change flex min-w-0 flex-1 items-start gap-2 py-1.5 pr-1.5 pl-3 text-left -outline-offset-2"
        >
          <KindSymbol kind={kind} />
          <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
            <span className="mr-auto min-w-0 text-sm leading-5">
              <span className={clsx("font-semibold wrap-anywhere group-hover/change:underline", !name && "font-mono")}>
                {count === 1 && entry.formerName && !entry.block.includes("docker_image.") && `${entry.formerName} → `}
                {name ?? <Path path={count > 1 ? entry.block : target} />}
              </span>
              {count > 1 && ` ×${count.toLocaleString("en")},`}
              {(count > 1 || isBrief) && " the same change"}{" "}
              {name && (
                <span className="ml-1 inline-block font-mono text-xs leading-5 text-muted">
                  <Path path={count > 1 ? entry.block : target} />
                </span>
              )}
            </span>
            {extras?.badges}
            <span data-tone={KIND_LOOKS[kind].tone} className="text-xs font-medium text-tone">
              {order ? `${kind}, ${order}` : kind}
            </span>
            <ProgressLabels progress={progress} total={count} />
          </span>
        </button>
        <span className="pt-0.5">
          {count > 1 ? (
            <button
              type="button"
              aria-label="List the instances"
              title="List the instances"
              aria-expanded={isOpen}
              onClick={onToggle}
              className={iconButtonStyle}
            >
              <ChevronDown className={clsx(isOpen && "rotate-180")} />
            </button>
          ) : (
            <Menu label="More" icon={<Ellipsis />}>
              <MenuItem onSelect={() => copy(target, `The address is ${target}`)}>Copy the address</MenuItem>
              {extras?.menuItems}
            </Menu>
          )}
        </span>
      </div>
      <div className="-mt-0.5 grid grid-cols-1 gap-1 pr-3 pb-1.5 pl-10 empty:hidden max-sm:pl-4">
        {message && (
          <p className="truncate text-xs text-muted">
            <WithIds text={message} />
          </p>
        )}
        {extras?.body}
        {!isBrief && !detail && <p className="h-10 text-xs text-muted">Loading…</p>}
        {detail && (
          <ChangeDetail
            key={depth}
            {...{ entry, detail, isChosen, under }}
            depth={isChosen && depth === "summary" ? "changed" : depth}
            onShowSource={place.hasSource ? (line) => place.showSource(line, target) : undefined}
          />
        )}
      </div>
    </div>
  );
}
