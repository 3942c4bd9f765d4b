"use client";
import { type ReactNode, useMemo, useState } from "react";
import type { Trouble } from "@/components/health/troubles";
import type { Progress } from "@/components/run/progress";
import { EmptyState } from "@/components/ui/empty-state";
import { Checkbox } from "@/components/ui/fields";
import type { BlockChange } from "@/lib/review/diff/changes";
import { worstFirst } from "@/lib/review/diff/kinds";
import { type GraphNode, isResource, keepNodes, lineOf, withNeighbours } from "@/lib/review/graph/graph";
import { Canvas } from "./canvas";
import { toFlow } from "./flow";
import { GraphSearch } from "./graph-search";
import { type Item, MOST_BOXES } from "./items";
import { useItems } from "./use-items";
import { useLayout } from "./use-layout";

export type GraphProps = Readonly<{
  nodes: readonly GraphNode[];
  /** The nodes to draw, if not all. Any other can be found or selected, and is then drawn with its neighbours. */
  only?: ReadonlySet<string>;
  /** Worst first. Where the graph shows a state, they are its resources, all unchanged. */
  changes: readonly BlockChange[];
  progress?: ReadonlyMap<string, Progress>;
  /** By block. Given where the graph shows a state, and only there. */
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

/** What to bring into view, list by list: problems, then changes from the worst, then their modules and their causes. */
function ofNote(items: readonly Item[], troubled: string): string[][] {
  const unwell = new Set(troubled.split(" "));
  const boxes = items.filter(({ open }) => !open);
  const changing = worstFirst
    .filter((kind) => kind !== "unchanged")
    .map((kind) => boxes.filter(({ changes }) => changes[0]?.kind === kind));
  const lists = [boxes.filter(({ nodeIds }) => nodeIds.some((id) => unwell.has(id))), ...changing];
  return [
    ...lists.map((list) => list.map(({ id }) => id)),
    lists.flat().flatMap(({ parent }) => parent ?? []),
    lists.flat().flatMap(({ needs }) => [...needs]),
  ];
}

export default function Graph(props: GraphProps): ReactNode {
  const { nodes: all, only, changes, progress, troubles, selected, selectedKey = "", causePath, onSelect } = props;
  const [valuesWanted, setValuesWanted] = useState<boolean>();
  const withValues = valuesWanted ?? (only?.size ?? all.length) <= VALUES_SHOWN_UP_TO;
  const causes = useMemo(() => new Set(causePath), [causePath]);

  const isDrawn = useMemo(
    () => (node: GraphNode) =>
      (only?.has(node.id) ?? true) && (isResource(node) || (valuesWanted ?? (withValues || !!node.isCause))),
    [only, withValues, valuesWanted],
  );
  // The selection and its causes are drawn whatever they are. As text, so that the same ones do not lay it all out again.
  const isExtra = (node: GraphNode): boolean => (node.id === selected || causes.has(node.id)) && !isDrawn(node);
  const extras = all.filter(isExtra).map(addressOf).join(" ");
  const nodes = useMemo(() => {
    const ids = new Set(extras.split(" "));
    const near = withNeighbours(all, ids);
    return keepNodes(all, (node) => isDrawn(node) || (isResource(node) ? near : ids).has(node.id));
  }, [all, isDrawn, extras]);

  const selectedId = nodes.find((node) => addressOf(node) === selected)?.id;
  const troubled = [...(troubles ?? [])].flatMap(([block, { problem }]) => (problem ? block : [])).join(" ");
  const { items, hidden, touched, setOpen } = useItems(nodes, changes, troubled, selectedId);
  const drawing = useLayout(items);
  const line = useMemo(() => (selectedId ? lineOf(nodes, selectedId) : undefined), [nodes, selectedId]);
  const addresses = useMemo(() => [...new Set(all.map(addressOf))], [all]);

  function content(): ReactNode {
    if (all.length === 0)
      return (
        <EmptyState title="Nothing to draw">Resources appear here, each to the right of what it needs.</EmptyState>
      );
    if (nodes.length === 0) return <EmptyState title="No resource changes">Choose All to see the rest.</EmptyState>;
    if (drawing === "failed")
      return <EmptyState title="The graph could not be drawn">The list is whole without it.</EmptyState>;
    if (!drawing) return <p className="p-4 text-muted">Drawing the graph…</p>;
    const lighting = { selected: [selected, selectedKey], line, causes };
    return (
      <Canvas
        {...toFlow(drawing, lighting, { progress, troubles, isPlan: !troubles, setOpen })}
        layout={drawing.layout}
        wanted={[[touched ?? selectedId ?? ""], ...ofNote(drawing.items, troubled)]}
        selectedId={selectedId}
        onPick={(item) =>
          item?.shape !== "module" ? onSelect(item?.address ?? "") : item.open ? onSelect("") : setOpen(item.id, true)
        }
      />
    );
  }

  return (
    <div className="flex size-full flex-col">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1.5 border-b bg-surface px-3 py-[5.5px]">
        <GraphSearch {...{ addresses, changes }} onPick={onSelect} />
        {props.children}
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
