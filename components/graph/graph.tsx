"use client";
import {
  Background,
  Controls,
  MarkerType,
  MiniMap,
  Panel,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useState } from "react";
import { overall, type Progress } from "@/components/run/progress";
import { EmptyState } from "@/components/ui/empty-state";
import { Checkbox } from "@/components/ui/fields";
import type { ChangeView } from "@/lib/review/changes";
import { type GraphNode, isResource, keepNodes, lineOf } from "@/lib/review/graph";
import { countKinds } from "@/lib/review/kinds";
import { type BlockNode, BlockNodeView } from "./block-node";
import { type LaneEdge, LaneEdgeView } from "./lane-edge";
import type { Layout } from "./layout";
import { NODE_WIDTH } from "./sizes";
import { heightOf, useLayout } from "./use-layout";

export type GraphProps = Readonly<{
  nodes: readonly GraphNode[];
  changes?: readonly ChangeView[];
  progress?: ReadonlyMap<string, Progress>;
  /** A node's id, or "" for none. */
  selected: string;
  onSelect(id: string): void;
}>;

const nodeTypes = { block: BlockNodeView };
const edgeTypes = { lane: LaneEdgeView };
const FIT = { padding: { x: "20px", y: "56px" }, maxZoom: 1.15 } as const;
const VALUES_SHOWN_UP_TO = 16;
const MINIMAP_FROM = 20;

/** Fits the drawing again when it or its pane changes size. */
function KeepFitted({ layout }: Readonly<{ layout: Layout }>): null {
  const { fitView } = useReactFlow();
  const width = useViewportStore((state) => state.width);
  useEffect(() => void fitView(FIT), [fitView, layout, width]);
  return null;
}

export default function Graph({ nodes: all, changes, progress, selected, onSelect }: GraphProps): ReactNode {
  const [withValues, setWithValues] = useState(all.length <= VALUES_SHOWN_UP_TO);
  const nodes = useMemo(() => keepNodes(all, (node) => withValues || isResource(node)), [all, withValues]);
  const layout = useLayout(nodes);

  const changesByBlock = useMemo(() => {
    const byBlock = new Map(all.map(({ id }): [string, ChangeView[]] => [id, []]));
    for (const change of changes ?? []) byBlock.get(change.block)?.push(change);
    return changes && byBlock;
  }, [all, changes]);
  const lit = useMemo(
    () => (nodes.some(({ id }) => id === selected) ? lineOf(nodes, selected) : undefined),
    [nodes, selected],
  );

  if (all.length === 0)
    return <EmptyState title="Nothing to draw">Resources appear here, each to the right of what it needs.</EmptyState>;
  if (layout === "failed")
    return <EmptyState title="The graph could not be drawn">The list of changes is whole without it.</EmptyState>;
  if (!layout) return <p className="p-4 text-muted">Drawing the graph…</p>;

  const flowNodes = nodes.map((node): BlockNode => {
    const { x, y } = layout.centres.get(node.id) ?? { x: 0, y: 0 };
    const own = changesByBlock?.get(node.id);
    const state = overall(own?.flatMap(({ key }) => progress?.get(key)?.state ?? []) ?? []);
    const size = { width: NODE_WIDTH, height: heightOf(node) };
    return {
      id: node.id,
      type: "block",
      position: { x: x - size.width / 2, y: y - size.height / 2 },
      ...size,
      measured: size,
      ariaLabel: node.id,
      data: {
        node,
        counts: own && countKinds(own),
        state,
        chosen: node.id === selected,
        dimmed: !!lit && !lit.has(node.id),
      },
    };
  });
  const flowEdges = layout.edges.map(({ source, target, lanes }): LaneEdge => {
    const isLit = lit?.has(source) && lit.has(target);
    const color = isLit ? "var(--color-accent)" : "var(--color-edge)";
    return {
      id: `${source} ${target}`,
      type: "lane",
      source,
      target,
      data: { lanes },
      ariaLabel: `${target} needs ${source}`,
      style: { stroke: color, opacity: lit && !isLit ? 0.25 : 1 },
      markerEnd: { type: MarkerType.ArrowClosed, color, width: 14, height: 14 },
    };
  });
  const selectWithKeyboard = ({ key, target }: KeyboardEvent): void => {
    const id = (target as HTMLElement).dataset.id;
    if (key === "Escape") onSelect("");
    else if (id && (key === "Enter" || key === " ")) onSelect(id);
  };

  return (
    <ReactFlow
      aria-label="Dependency graph"
      nodes={flowNodes}
      edges={flowEdges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      onNodeClick={(_event, { id }) => onSelect(id)}
      onPaneClick={() => onSelect("")}
      onKeyDown={selectWithKeyboard}
      nodesDraggable={false}
      nodesConnectable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      minZoom={0.05}
      fitView
      fitViewOptions={FIT}
    >
      <KeepFitted layout={layout} />
      <Background gap={20} size={1.5} />
      <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
      {nodes.length >= MINIMAP_FROM && <MiniMap pannable className="max-lg:hidden" />}
      {!all.every(isResource) && (
        <Panel position="top-left" className="card px-2.5 py-1.5">
          <Checkbox
            label="Variables and outputs"
            checked={withValues}
            onChange={({ target }) => setWithValues(target.checked)}
          />
        </Panel>
      )}
    </ReactFlow>
  );
}
