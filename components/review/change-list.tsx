"use client";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { useToggles } from "@/components/hooks/use-toggles";
import type { Progress } from "@/components/run/progress";
import { EmptyState } from "@/components/ui/empty-state";
import { VirtualList } from "@/components/ui/virtual-list";
import type { Entry, Section } from "@/lib/review/diff/outline";
import { Change, type Extras } from "./change";
import { type Depth, ListFilters, useListSettings } from "./list-filters";
import { type ListItem, listItems } from "./list-items";
import type { Place } from "./use-place";
import { useIndexesContaining } from "./use-review";

export type ListProps = Readonly<{
  url: string;
  entries: readonly Entry[];
  place: Place;
  progress?: ReadonlyMap<string, Progress>;
  /** The addresses that an error names. */
  failed?: ReadonlySet<string>;
  extrasFor?(entry: Entry): Extras;
  /** Beside the filter. */
  tools?: ReactNode;
  /** Above the changes. */
  preface?: ReactNode;
  /** What to say if nothing changes. */
  whenEmpty?: string;
}>;

const TITLES: Record<Section, string> = {
  resources: "Resources",
  moves: "Moves",
  imports: "Imports",
  outputs: "Outputs",
  drift: "Changed outside Plandock",
};

const nameOf = ({ key, section }: Entry): string => (section === "drift" ? `${key} (drift)` : key);
const keyOf = (item: ListItem): string =>
  item.type === "change" ? nameOf(item.entry) : item.type === "heading" ? item.section : `more ${item.group}`;

export function ChangeList({
  url,
  entries,
  place,
  progress,
  failed,
  extrasFor,
  tools,
  preface,
  whenEmpty,
}: ListProps): ReactNode {
  const settings = useListSettings();
  const [openGroups, toggleGroup] = useToggles<number>();
  const { selection } = place;
  const [text, kind, module] = [useDeferredValue(settings.text[0].trim()), settings.kind[0], settings.module[0]];
  const containing = useIndexesContaining(url, text);
  const items = useMemo(
    () =>
      listItems(
        entries,
        { text, kind, module, containing: new Set(containing) },
        {
          isSelected: ({ key, block }) => selection === key || selection === block,
          hasFailed: ({ key, section }) =>
            section === "resources" &&
            (!!failed?.has(key) || ["failed", "down"].includes(progress?.get(key)?.state ?? "")),
          openGroups,
        },
      ),
    [entries, text, kind, module, containing, selection, progress, failed, openGroups],
  );
  const leader = items.find((item) => item.type === "change" && [item.entry.key, item.entry.block].includes(selection));

  function draw(item: ListItem): ReactNode {
    if (item.type === "heading")
      return (
        <h2 className="border-b bg-subtle px-3.5 py-1.5 text-xs font-semibold text-muted">
          {TITLES[item.section]} <span className="font-normal">{item.count.toLocaleString("en")}</span>
        </h2>
      );
    if (item.type === "more")
      return (
        <button
          type="button"
          aria-expanded={item.open}
          onClick={() => toggleGroup(item.group)}
          className="flex w-full items-center gap-2.5 border-b px-4 py-2 text-sm text-muted -outline-offset-2 hover:text-ink"
        >
          <ChevronRight className={clsx(item.open && "rotate-90")} />
          {item.count.toLocaleString("en")} more with the same change
        </button>
      );
    const isPlanned = item.entry.section !== "drift";
    return (
      <Change
        {...{ url, place }}
        index={item.index}
        entry={item.entry}
        repeats={item.repeats}
        depth={settings.depth[0] as Depth}
        progress={isPlanned ? progress?.get(item.entry.key) : undefined}
        extras={isPlanned ? extrasFor?.(item.entry) : undefined}
      />
    );
  }

  return (
    <>
      <ListFilters {...{ entries, settings }}>{tools}</ListFilters>
      {preface}
      {items.length > 0 ? (
        <VirtualList
          label="Changes"
          items={items}
          keyOf={keyOf}
          labelOf={(item) => (item.type === "change" ? keyOf(item) : undefined)}
          usualHeight={110}
          reveal={leader && keyOf(leader)}
        >
          {draw}
        </VirtualList>
      ) : text || kind || module ? (
        <EmptyState title="Nothing matches">Clear the filter to see every change.</EmptyState>
      ) : (
        <EmptyState title="No changes">{whenEmpty ?? "The two are the same."}</EmptyState>
      )}
    </>
  );
}
