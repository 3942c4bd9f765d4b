"use client";
import { type ReactNode, useMemo } from "react";
import { Choice } from "@/components/graph/choice";
import { LazyGraph } from "@/components/graph/lazy-graph";
import { useUrlState } from "@/components/hooks/use-url-state";
import type { Progress } from "@/components/run/progress";
import { EmptyState } from "@/components/ui/empty-state";
import type { Entry } from "@/lib/review/diff/outline";
import { type Scope, scopesOf } from "@/lib/review/graph/scope";
import { useDetail, useGraph, useSteps } from "./use-review";

export type PictureProps = Readonly<{
  url: string;
  entries?: readonly Entry[];
  /** Absent where there is no apply, as between two versions. */
  progress?: ReadonlyMap<string, Progress>;
  selection: string;
  onSelect(id: string): void;
}>;

const SCOPES: Record<Scope, string> = { changes: "Changes", neighbours: "With neighbours", all: "All" };

/** A review's dependencies, or with `inOrder` the steps of its apply. */
export function ReviewGraph(props: PictureProps & Readonly<{ inOrder: boolean }>): ReactNode {
  const { url, entries: all, progress, selection, onSelect, inOrder } = props;
  const [asked, setScope] = useUrlState("show");
  const { data: graph, error } = useGraph(url);
  const steps = useSteps(url, inOrder);
  const entries = useMemo(() => all?.filter(({ section }) => section !== "drift"), [all]);
  const scopes = useMemo(() => graph && entries && scopesOf(graph, entries), [graph, entries]);

  const index = all?.findIndex(({ key, block }) => selection === key || selection === block) ?? -1;
  const causes = useDetail(url, index)?.causes;
  const causePath = useMemo(() => causes?.flatMap(({ path }) => path), [causes]);

  if (error) return <EmptyState title="The graph could not be loaded">{error.message}</EmptyState>;
  const shared = { progress, onSelect, causePath, selected: all?.[index]?.block ?? selection, selectedKey: selection };
  if (inOrder && steps) return <LazyGraph key="order" {...steps} {...shared} />;
  if (inOrder || !graph || !entries || !scopes) return <p className="p-4 text-muted">Drawing the graph…</p>;
  const scope = Object.hasOwn(SCOPES, asked) ? (asked as Scope) : scopes.opening;
  return (
    <LazyGraph key="dependencies" nodes={graph} changes={entries} only={scopes.ids[scope]} {...shared}>
      <Choice label="Show" options={SCOPES} setting={[scope, setScope]} />
    </LazyGraph>
  );
}
