"use client";
import { type ReactNode, useMemo, useState } from "react";
import type { Trouble } from "@/components/health/troubles";
import type { Progress } from "@/components/run/progress";
import { EmptyState } from "@/components/ui/empty-state";
import { Checkbox } from "@/components/ui/fields";
import type { BlockChange } from "@/lib/review/diff/changes";
import { type GraphNode, isResource, keepNodes, lineOf } from "@/lib/review/graph/graph";
import { Canvas } from "./canvas";
import { toFlow } from "./flow";
import { GraphSearch } from "./graph-search";
import { MOST_BOXES } from "./items";
import { useItems } from "./use-items";
import { useLayout } from "./use-layout";

export type GraphProps = Readonly<{
  nodes: readonly GraphNode[];
  /** Worst first. Absent where the graph shows a state. */
  changes?: readonly BlockChange[];
  progress?: ReadonlyMap<string, Progress>;
  /** By block, where the graph shows the current state. */
  troubles?: ReadonlyMap<string, Trouble>;
  /** A block's address, or "" for none. */
  selected: string;
  /** One of the selected block's instances. */
  selectedKey?: string;
  /** The nodes through which the selection comes to change. */
  causePath?: readonly string[];
  onSelect(address: string): void;
  /** More controls. */
  children?: ReactNode;
}>;

const VALUES_SHOWN_UP_TO = 16;

const addressOf = ({ id, stepOf }: GraphNode): string => stepOf ?? id;

export default function Graph(props: GraphProps): ReactNode {
  const { nodes: all, changes, progress, troubles, selected, selectedKey = "", causePath, onSelect, children } = props;
  const [valuesWanted, setValuesWanted] = useState<boolean>();
  const withValues = valuesWanted ?? all.length <= VALUES_SHOWN_UP_TO;
  const causes = useMemo(() => new Set(causePath), [causePath]);

  // The selection and its causes are drawn whatever they are. As text, so that the same ones do not lay it all out again.
  const isExtra = (node: GraphNode): boolean => !isResource(node) && (node.id === selected || causes.has(node.id));
  const extras = withValues ? "" : all.filter(isExtra).map(addressOf).join(" ");
  const nodes = useMemo(() => {
    const ids = new Set(extras.split(" "));
    return keepNodes(all, (node) => withValues || isResource(node) || ids.has(node.id));
  }, [all, withValues, extras]);

  const selectedId = nodes.find((node) => addressOf(node) === selected)?.id;
  const { items, hidden, toggle } = useItems(nodes, changes, selectedId);
  const drawing = useLayout(items);
  const line = useMemo(() => (selectedId ? lineOf(nodes, selectedId) : undefined), [nodes, selectedId]);
  const addresses = useMemo(() => [...new Set(all.map(addressOf))], [all]);

  function content(): ReactNode {
    if (all.length === 0)
      return (
        <EmptyState title="Nothing to draw">Resources appear here, each to the right of what it needs.</EmptyState>
      );
    if (drawing === "failed")
      return <EmptyState title="The graph could not be drawn">The list is whole without it.</EmptyState>;
    if (!drawing) return <p className="p-4 text-muted">Drawing the graph…</p>;
    const lighting = { selected: [selected, selectedKey], line, causes };
    return (
      <Canvas
        {...toFlow(drawing, lighting, { progress, troubles, isPlan: !!changes, onToggle: toggle })}
        layout={drawing.layout}
        selectedId={selectedId}
        onPick={(item) =>
          item?.shape !== "module" ? onSelect(item?.address ?? "") : item.open ? onSelect("") : toggle(item.id)
        }
      />
    );
  }

  return (
    <div className="flex size-full flex-col">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1.5 border-b bg-surface px-3 py-[5.5px]">
        <GraphSearch addresses={addresses} onPick={onSelect} />
        {children}
        {!all.every(isResource) && (
          <Checkbox label="Variables and outputs" checked={withValues} onValue={setValuesWanted} />
        )}
      </div>
      {hidden > 0 && (
        <p className="border-b bg-subtle px-3 py-1 text-xs text-muted">
          {MOST_BOXES} of {(MOST_BOXES + hidden).toLocaleString("en")} are drawn, the biggest changes first. Find or
          select another to see it among its neighbours.
        </p>
      )}
      <div className="min-h-0 flex-1">{content()}</div>
    </div>
  );
}
