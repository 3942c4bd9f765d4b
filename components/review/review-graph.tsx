"use client";
import { type ReactNode, useMemo } from "react";
import { LazyGraph } from "@/components/graph/lazy-graph";
import { useUrlState } from "@/components/hooks/use-url-state";
import type { Progress } from "@/components/run/progress";
import { Select } from "@/components/ui/fields";
import type { Entry } from "@/lib/review/diff/outline";
import { type GraphNode, isResource, keepNodes, withNeighbours } from "@/lib/review/graph/graph";
import { useDetail, useGraph, useSteps } from "./use-review";

type Props = Readonly<{
  url: string;
  entries?: readonly Entry[];
  /** Absent where there is no apply, as between two versions. */
  progress?: ReadonlyMap<string, Progress>;
  selection: string;
  onSelect(id: string): void;
}>;

const VIEWS = { all: "Everything", changes: "Changes and neighbours", order: "Order of the apply" };

/** A resource is a neighbour even with a local between. */
function nearChanges(nodes: readonly GraphNode[], entries: readonly Entry[]): GraphNode[] {
  const changing = new Set(entries.flatMap(({ block, kind }) => (kind === "unchanged" ? [] : block)));
  const near = [nodes, keepNodes(nodes, isResource)].map((graph) => withNeighbours(graph, changing));
  return keepNodes(nodes, ({ id }) => near.some((ids) => ids.has(id)));
}

export function ReviewGraph({ url, entries: all, progress, selection, onSelect }: Props): ReactNode {
  const [view, setView] = useUrlState("view", "all");
  const graph = useGraph(url);
  const steps = useSteps(url, view === "order");
  const entries = useMemo(() => all?.filter(({ section }) => section !== "drift"), [all]);
  const drawn = useMemo(() => {
    if (view === "order") return steps;
    return graph && entries && { nodes: view === "changes" ? nearChanges(graph, entries) : graph, changes: entries };
  }, [view, steps, graph, entries]);

  const index = all?.findIndex(({ key, block }) => selection === key || selection === block) ?? -1;
  const causes = useDetail(url, index)?.causes;
  const causePath = useMemo(() => causes?.flatMap(({ path }) => path), [causes]);

  if (!drawn) return <p className="p-4 text-muted">Drawing the graph…</p>;
  const views = Object.entries(VIEWS).filter(([value]) => progress || value !== "order");
  return (
    <LazyGraph
      {...drawn}
      {...{ progress, onSelect, causePath }}
      selected={all?.[index]?.block ?? selection}
      selectedKey={selection}
    >
      <Select aria-label="Show" options={views} value={view} onValue={setView} className="w-auto! py-1!" />
    </LazyGraph>
  );
}
