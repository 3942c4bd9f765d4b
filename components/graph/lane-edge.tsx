import { BaseEdge, type Edge, type EdgeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import type { Point } from "./layout";
import { NODE_WIDTH } from "./sizes";

export type LaneEdge = Edge<{ lanes: readonly Point[] }, "lane">;

/** It runs level through each column and curves only between them, so it never passes behind a node. */
export function LaneEdgeView({
  sourceX,
  sourceY,
  targetX,
  targetY,
  data,
  style,
  markerEnd,
}: EdgeProps<LaneEdge>): ReactNode {
  let from = { x: sourceX, y: sourceY };
  let path = `M ${from.x} ${from.y}`;
  const curveTo = (x: number, y: number): void => {
    const middle = (from.x + x) / 2;
    path += ` C ${middle} ${from.y} ${middle} ${y} ${x} ${y}`;
  };
  for (const { x, y } of data?.lanes ?? []) {
    curveTo(x - NODE_WIDTH / 2, y);
    from = { x: x + NODE_WIDTH / 2, y };
    path += ` H ${from.x}`;
  }
  curveTo(targetX - 3, targetY);
  return <BaseEdge path={`${path} h 6`} style={style} markerEnd={markerEnd} interactionWidth={0} />;
}
