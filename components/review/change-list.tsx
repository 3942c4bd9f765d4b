"use client";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { useKeys } from "@/components/hooks/use-keys";
import { useToggles } from "@/components/hooks/use-toggles";
import type { Progress } from "@/components/run/progress";
import { EmptyState } from "@/components/ui/empty-state";
import { VirtualList } from "@/components/ui/virtual-list";
import type { Entry, RootCause } from "@/lib/review/diff/outline";
import { CauseSentence } from "./cause-sentence";
import { Change, type Extras } from "./change";
import { type Depth, ListFilters, useListSettings } from "./list-filters";
import { groupings, type Heading, isSelected, type ListItem, listItems, stepFrom } from "./list-items";
import type { Place } from "./use-place";
import { useCauses, useIndexesContaining } from "./use-review";

export type ListProps = Readonly<{
  url: string;
  entries: readonly Entry[];
  place: Place;
  progress?: ReadonlyMap<string, Progress>;
  /** The addresses that an error names. */
  failed?: ReadonlySet<string>;
  /** For a row, which may be several instances of a block. */
  extrasFor?(entries: readonly Entry[]): Extras;
  /** Beside the filter. */
  tools?: ReactNode;
  /** Above the changes. */
  preface?: ReactNode;
  /** What to say if nothing changes. */
  whenEmpty?: string;
}>;

const keyOf = ({ id }: ListItem): string => id;

type HeadingProps = Readonly<{ heading: Heading; causes?: readonly RootCause[]; place: Place; onToggle(): void }>;

function GroupHeading({ heading: { title, count, isOpen }, causes, place, onToggle }: HeadingProps): ReactNode {
  const cause = typeof title === "number" ? causes?.[title] : undefined;
  return (
    <div className="flex items-start gap-1.5 border-b bg-subtle py-1 pr-3.5 pl-3">
      <button
        type="button"
        aria-label="Show these changes"
        aria-expanded={isOpen}
        onClick={onToggle}
        className="grid size-6 shrink-0 place-items-center rounded text-muted hover:text-ink"
      >
        <ChevronRight className={clsx(isOpen && "rotate-90")} />
      </button>
      <h2 className="flex min-w-0 flex-1 justify-between gap-3 py-0.5 text-sm leading-5 font-medium">
        <span className="min-w-0 wrap-anywhere">
          {typeof title === "string" ? title : <span className="font-normal text-muted">because </span>}
          {cause && (
            <CauseSentence
              cause={cause}
              onShowSource={place.hasSource ? (line) => place.showSource(line) : undefined}
            />
          )}
        </span>{" "}
        <span className="font-normal text-muted">{count.toLocaleString("en")}</span>
      </h2>
    </div>
  );
}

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
  const [toggled, toggle] = useToggles<string>();
  const causes = useCauses(url);
  const grouping = groupings.find((one) => one === settings.grouping[0]) ?? "cause";
  const { selection } = place;
  const [text, kind, module] = [useDeferredValue(settings.text[0].trim()), settings.kind[0], settings.module[0]];
  const containing = useIndexesContaining(url, text);
  const items = useMemo(
    () =>
      listItems(
        entries,
        { text, kind, module, containing: new Set(containing) },
        {
          grouping,
          selection,
          hasFailed: ({ key, section }) =>
            section === "resources" &&
            (!!failed?.has(key) || ["failed", "down"].includes(progress?.get(key)?.state ?? "")),
          toggled,
        },
      ),
    [entries, text, kind, module, containing, selection, progress, failed, grouping, toggled],
  );
  const rows = items.filter((item) => item.type === "change");
  const leader =
    rows.find(({ target }) => target === selection) ??
    rows.find(({ entries: [first] }) => isSelected(first, selection));
  useKeys({
    j: () => place.select(stepFrom(items, selection, 1)),
    k: () => place.select(stepFrom(items, selection, -1)),
    Escape: selection ? () => place.select("") : undefined,
  });

  function draw(item: ListItem): ReactNode {
    const onToggle = (): void => toggle(item.id);
    if (item.type === "heading") return <GroupHeading heading={item} {...{ causes, place, onToggle }} />;
    const isPlanned = item.entries[0].section !== "drift";
    return (
      <Change
        {...{ url, item, place, onToggle }}
        depth={settings.depth[0] as Depth}
        progress={isPlanned ? item.entries.flatMap(({ key }) => progress?.get(key) ?? []) : []}
        extras={isPlanned ? extrasFor?.(item.entries) : undefined}
      />
    );
  }

  return (
    <>
      <ListFilters {...{ entries, settings }}>{tools}</ListFilters>
      <p aria-live="polite" className="sr-only">
        {leader && `Selected: ${leader.id}`}
      </p>
      {preface}
      {items.length > 0 ? (
        <VirtualList
          label="Changes"
          items={items}
          keyOf={keyOf}
          labelOf={(item) => (item.type === "change" ? keyOf(item) : undefined)}
          usualHeight={76}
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
