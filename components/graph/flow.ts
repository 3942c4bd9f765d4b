import { type Edge, MarkerType, Position } from "@xyflow/react";
import type { Trouble } from "@/components/health/troubles";
import { overall, type Progress } from "@/components/run/progress";
import type { ItemNode, Light } from "./item-node";
import type { Item } from "./items";
import type { Drawing } from "./use-layout";

export type PathEdge = Edge<{ path: string }, "path">;

/** Sets of node ids. `line` is all that the selection needs and all that needs it, and is absent with no selection. */
export type Lighting = Readonly<{
  selected: readonly string[];
  line?: ReadonlySet<string>;
  causes: ReadonlySet<string>;
}>;

type Shared = Pick<ItemNode["data"], "isPlan" | "setOpen"> &
  Readonly<{ progress?: ReadonlyMap<string, Progress>; troubles?: ReadonlyMap<string, Trouble> }>;

/** Edges bring their own paths. These only let React Flow draw one without first mounting the nodes at its ends. */
const HANDLES: ItemNode["handles"] = [
  { type: "target", position: Position.Left, x: 0, y: 0 },
  { type: "source", position: Position.Right, x: 0, y: 0 },
];

/** A drawing as React Flow takes it. */
export function toFlow(
  { items, layout }: Drawing,
  { selected, line, causes }: Lighting,
  { progress, troubles, ...shared }: Shared,
): { nodes: ItemNode[]; edges: PathEdge[] } {
  const within = (ids: ReadonlySet<string> | undefined): Set<string> =>
    new Set(items.flatMap(({ id, nodeIds }) => (nodeIds.some((nodeId) => ids?.has(nodeId)) ? id : [])));
  const [lit, causing] = [within(line), within(causes)];

  function lightOf({ id, address, open, shape }: Item): Light | undefined {
    if (!line) return undefined;
    if (selected.includes(address)) return "chosen";
    if (causing.has(id) && !open && shape !== "instance") return "cause";
    return lit.has(id) ? undefined : "dimmed";
  }

  const nodes = items.map((item): ItemNode => {
    const { x = 0, y = 0, ...size } = layout.rectangles.get(item.id) ?? {};
    const state = progress && overall(item.changes.flatMap(({ key }) => progress.get(key)?.state ?? []));
    const trouble = troubles && item.nodeIds.map((id) => troubles.get(id)).find(Boolean);
    return {
      id: item.id,
      type: "item",
      position: { x, y },
      ...size,
      measured: size,
      handles: HANDLES,
      zIndex: item.open ? 0 : 4,
      ariaLabel: item.shape === "instance" ? item.address : item.id,
      data: { ...shared, item, state, trouble, light: lightOf(item) },
    };
  });
  const edges = layout.edges.map(({ source, target, path }): PathEdge => {
    const [isCause, isLit] = [causing, lit].map((ids) => ids.has(source) && ids.has(target));
    const color = `var(--color-${isCause ? "amber" : isLit ? "accent" : "edge"})`;
    return {
      id: `${source} ${target}`,
      type: "path",
      source,
      target,
      data: { path },
      ariaLabel: `${target} ${isCause ? "changes because of" : "needs"} ${source}`,
      // Above the frames of modules, which edges enter, and with the lit ones above those that share their way.
      zIndex: isCause ? 3 : isLit ? 2 : 1,
      style: { stroke: color, strokeWidth: isCause ? 2.25 : undefined, opacity: line && !isLit ? 0.25 : 1 },
      markerEnd: { type: MarkerType.ArrowClosed, color, width: 20, height: 20, markerUnits: "userSpaceOnUse" },
    };
  });
  return { nodes, edges };
}
