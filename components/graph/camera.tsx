import { MiniMap, useReactFlow, useViewportStore } from "@xyflow/react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { frame, isInView, READABLE_ZOOM } from "./layout/framing";
import type { Layout } from "./layout/layout";

export type CameraProps = Readonly<{
  layout: Layout;
  /** Lists of boxes, in the order in which they are wanted in view. */
  wanted: readonly (readonly string[])[];
  selectedId?: string;
}>;

/** Frames what is wanted when the drawing or the pane's width changes, and goes to a selection that cannot be read. */
export function Camera({ layout: { rectangles }, wanted, selectedId = "" }: CameraProps): ReactNode {
  const { getViewport, setViewport } = useReactFlow();
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);

  const show = useEffectEvent((lists: CameraProps["wanted"], duration = 0) => {
    const boxes = lists.map((ids) => ids.flatMap((id) => rectangles.get(id) ?? []));
    const viewport = width > 0 && frame([...boxes, [...rectangles.values()]], { width, height });
    if (viewport) void setViewport(viewport, { duration });
  });
  const open = useEffectEvent(() => show(wanted));
  const follow = useEffectEvent((id: string) => {
    const [box, viewport] = [rectangles.get(id), getViewport()];
    if (box && (viewport.zoom < READABLE_ZOOM || !isInView(box, viewport, { width, height })))
      show([[id], ...wanted], 200);
  });
  useEffect(() => open(), [rectangles, width]);
  useEffect(() => follow(selectedId), [selectedId]);

  const isOutOfView = [...rectangles.values()].some(
    (box) => (box.x + box.width) * READABLE_ZOOM > width || (box.y + box.height) * READABLE_ZOOM > height,
  );
  return (
    isOutOfView && (
      <MiniMap
        pannable
        zoomable
        style={{ width: 120, height: 76 }}
        nodeColor="color-mix(in srgb, var(--color-edge) 45%, transparent)"
        maskColor="color-mix(in srgb, var(--color-edge) 15%, transparent)"
        className="rounded border max-lg:hidden"
      />
    )
  );
}
