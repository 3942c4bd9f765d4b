"use client";
import clsx from "clsx";
import { PanelLeftClose, PanelLeftOpen } from "lucide-react";
import { Tabs } from "radix-ui";
import { type CSSProperties, type ReactNode, useState } from "react";
import { useHydrated } from "@/components/hooks/use-hydrated";
import { useTabInView } from "@/components/hooks/use-tab-in-view";
import { useUrlState } from "@/components/hooks/use-url-state";
import { EmptyState } from "@/components/ui/empty-state";
import { ChangeList, type ListProps } from "./change-list";
import { KeysHelp } from "./keys-help";
import { Divider, SPLIT, toSplit } from "./divider";
import { ReviewPicture } from "./review-picture";
import { type Place, usePlace } from "./use-place";
import { useEntries } from "./use-review";

export type Tab = Readonly<{
  id: string;
  label: string;
  count?: number;
  content?: ReactNode;
}>;

type Props = Omit<ListProps, "entries" | "place"> & Readonly<{ place?: Place; tabs?: readonly Tab[] }>;

const panel = "flex min-h-0 flex-col overflow-y-auto bg-surface -outline-offset-2";

/** Tailwind's `lg`, from which the picture has a pane of its own. Below it, the picture is a tab. */
const isWide = (): boolean => matchMedia("(width >= 64rem)").matches;

/** A picture, and beside it the list of changes and any other tabs. `url` answers as app/api/review-part.ts does. */
export function ReviewPanes({ place: given, tabs = [], ...list }: Props): ReactNode {
  const own = usePlace();
  const place = given ?? own;
  const { data: entries, error } = useEntries(list.url);
  const count = entries?.filter(
    ({ kind, section }) => kind !== "unchanged" && section !== "outputs" && section !== "drift",
  ).length;
  const all: Tab[] = [{ id: "changes", label: "Changes", count }, { id: "graph", label: "Graph" }, ...tabs];
  const tab = all.some(({ id }) => id === place.tab) ? place.tab : "changes";
  const hydrated = useHydrated();
  const tabRow = useTabInView<HTMLDivElement>(tab);

  const [settled, settle] = useUrlState("split", String(SPLIT.usual));
  const [dragged, setDragged] = useState<number>();
  const split = dragged ?? toSplit(/^\d+$/.test(settled) ? Number(settled) : SPLIT.usual);
  function setSplit(next: number): void {
    settle(String(next));
    setDragged(undefined);
  }

  function selectNode(id: string): void {
    const home = id.startsWith("var.") ? "variables" : id.startsWith("local.") ? "source" : "changes";
    const stays = !id || (isWide() && ["source", "comments"].includes(tab));
    place.select(id, stays ? undefined : home);
    if (id && !isWide()) tabRow.current?.scrollIntoView({ block: "start" });
  }

  return (
    <Tabs.Root
      value={tab}
      onValueChange={place.setTab}
      className="grid min-h-[75dvh] flex-1 basis-0 grid-cols-1 grid-rows-[auto_minmax(0,1fr)] lg:min-h-80 lg:grid-cols-[var(--split)_1px_minmax(0,1fr)]"
      style={{ "--split": split ? `${split}%` : "2.5rem" } as CSSProperties}
    >
      <div className="flex border-b bg-surface lg:col-start-3">
        <Tabs.List ref={tabRow} aria-label="Review" className="flex min-w-0 flex-1 overflow-x-auto px-1.5 pb-px">
          {all.map(({ id, label, count }) => (
            <Tabs.Trigger
              key={id}
              value={id}
              disabled={!hydrated}
              className={clsx("tab max-sm:px-2", id === "graph" && "lg:hidden")}
            >
              {label}{" "}
              {!!count && <span className="rounded-full bg-subtle px-1.5 text-xs">{count.toLocaleString("en")}</span>}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <KeysHelp hasFiles={place.hasSource} />
      </div>
      <Tabs.Content
        value="graph"
        forceMount
        className="relative bg-surface max-lg:data-[state=inactive]:hidden lg:col-start-1 lg:row-span-2 lg:row-start-1"
      >
        <button
          type="button"
          aria-label={split ? "Hide the picture" : "Show the picture"}
          title={split ? "Hide the picture" : "Show the picture"}
          onClick={() => setSplit(split ? 0 : SPLIT.usual)}
          className="absolute top-1.5 right-1.5 grid size-7 place-items-center rounded text-muted hover:bg-subtle hover:text-ink max-lg:hidden"
        >
          {split ? <PanelLeftClose /> : <PanelLeftOpen />}
        </button>
        <div className={clsx("size-full", !split && "lg:hidden")}>
          <ReviewPicture
            url={list.url}
            entries={entries}
            progress={list.progress}
            selection={place.selection}
            onSelect={selectNode}
          />
        </div>
      </Tabs.Content>
      <Divider split={split} onMove={setDragged} onSettle={setSplit} />
      <Tabs.Content
        value="changes"
        forceMount={tab === "graph" || undefined}
        className={clsx(panel, tab === "graph" && "max-lg:hidden")}
      >
        {entries ? (
          // A list that was hidden has measured nothing, so it starts anew, at the selection.
          <ChangeList key={String(tab === "graph")} {...list} {...{ entries, place }} />
        ) : error ? (
          <EmptyState title="The changes could not be loaded">{error.message} Reload to try again.</EmptyState>
        ) : (
          <p className="p-4 text-muted">Loading the changes…</p>
        )}
      </Tabs.Content>
      {tabs.map(({ id, content }) => (
        <Tabs.Content key={id} value={id} className={clsx(panel, "data-[state=inactive]:hidden")}>
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
