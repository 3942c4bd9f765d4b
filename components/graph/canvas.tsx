import {
  Background,
  BaseEdge,
  Controls,
  type EdgeProps,
  MiniMap,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import type { PathEdge } from "./flow";
import { type ItemNode, ItemNodeView } from "./item-node";
import type { Item } from "./items";
import type { Layout } from "./layout";

type Props = Readonly<{
  nodes: ItemNode[];
  edges: PathEdge[];
  layout: Layout;
  selectedId?: string;
  /** With no item for a click beside them all. */
  onPick(item?: Item): void;
}>;

const PathEdgeView = ({ data, style, markerEnd }: EdgeProps<PathEdge>): ReactNode => (
  <BaseEdge path={data?.path ?? ""} style={style} markerEnd={markerEnd} interactionWidth={0} />
);

const nodeTypes = { item: ItemNodeView };
const edgeTypes = { path: PathEdgeView };
const FIT = { padding: { x: "20px", y: "44px" }, maxZoom: 1.15 } as const;
const READABLE_ZOOM = 0.5;
const MINIMAP_FROM = 16;

/** Fits the drawing when it or its pane changes size, and goes to a selection that cannot be read where it is. */
function Camera({ layout, selectedId = "" }: Pick<Props, "layout" | "selectedId">): null {
  const { fitView, getViewport, setCenter } = useReactFlow();
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const fitted = useRef<Promise<unknown>>(null);
  useEffect(() => {
    fitted.current = fitView(FIT);
  }, [fitView, layout, width]);
  useEffect(() => {
    const box = layout.rectangles.get(selectedId);
    if (!box || !width || !height) return;
    let isWanted = true;
    void fitted.current?.then(() => {
      if (!isWanted) return;
      const { x, y, zoom } = getViewport();
      const [across, down] = [box.x + box.width / 2, box.y + box.height / 2];
      const isInView = [(x + across * zoom) / width, (y + down * zoom) / height].every((part) => part > 0 && part < 1);
      if (!isInView || zoom < READABLE_ZOOM) void setCenter(across, down, { zoom: Math.max(zoom, 0.8), duration: 200 });
    });
    return () => void (isWanted = false);
  }, [layout, selectedId, width, height, getViewport, setCenter]);
  return null;
}

export function Canvas({ nodes, edges, layout, selectedId, onPick }: Props): ReactNode {
  // With no selection, the camera makes sure that a problem can be read.
  const unwell = nodes.find(({ data }) => data.trouble?.problem && !data.item.open);
  function pickWithKeyboard({ key, target }: KeyboardEvent): void {
    const node = nodes.find(({ id }) => id === (target as HTMLElement).dataset.id);
    if (key === "Escape") onPick();
    else if (node && (key === "Enter" || key === " ")) onPick(node.data.item);
  }
  return (
    <ReactFlow
      aria-label="Dependency graph"
      {...{ nodes, edges, nodeTypes, edgeTypes }}
      onNodeClick={(_event, { data }) => onPick(data.item)}
      onPaneClick={() => onPick()}
      onKeyDown={pickWithKeyboard}
      nodesDraggable={false}
      nodesConnectable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      minZoom={0.05}
      fitView
      fitViewOptions={FIT}
    >
      <Camera layout={layout} selectedId={selectedId ?? unwell?.id} />
      <Background gap={20} size={1.5} />
      <Controls showInteractive={false} fitViewOptions={FIT} orientation="horizontal" />
      {nodes.length >= MINIMAP_FROM && (
        <MiniMap
          pannable
          zoomable
          style={{ width: 140, height: 96 }}
          nodeColor="color-mix(in srgb, var(--color-edge) 45%, transparent)"
          maskColor="color-mix(in srgb, var(--color-edge) 15%, transparent)"
          className="rounded border max-lg:hidden"
        />
      )}
    </ReactFlow>
  );
}
