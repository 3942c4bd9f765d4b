import { Background, BaseEdge, Controls, type EdgeProps, ReactFlow } from "@xyflow/react";
import type { KeyboardEvent, ReactNode } from "react";
import { Camera, type CameraProps } from "./camera";
import type { PathEdge } from "./flow";
import { type ItemNode, ItemNodeView } from "./item-node";
import type { Item } from "./items";

type Props = CameraProps &
  Readonly<{
    nodes: ItemNode[];
    edges: PathEdge[];
    /** With no item for a click beside them all. */
    onPick(item?: Item): void;
  }>;

const PathEdgeView = ({ data, style, markerEnd }: EdgeProps<PathEdge>): ReactNode => (
  <BaseEdge path={data?.path ?? ""} style={style} markerEnd={markerEnd} interactionWidth={0} />
);

const nodeTypes = { item: ItemNodeView };
const edgeTypes = { path: PathEdgeView };
/** React Flow takes about a millisecond to mount a node. Past this many, it mounts only those in view. */
const ALL_MOUNTED_UP_TO = 60;

export function Canvas({ nodes, edges, onPick, ...camera }: Props): ReactNode {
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
      onlyRenderVisibleElements={nodes.length > ALL_MOUNTED_UP_TO}
    >
      <Camera {...camera} />
      <Background gap={20} size={1.5} />
      <Controls showInteractive={false} fitViewOptions={{ padding: "20px", maxZoom: 1 }} orientation="horizontal" />
    </ReactFlow>
  );
}
