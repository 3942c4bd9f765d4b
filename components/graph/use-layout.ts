import { useEffect, useRef, useState } from "react";
import type { Item } from "./items";
import type { Box, Layout } from "./layout";
import { HEIGHTS } from "./sizes";

export type Drawing = Readonly<{ items: readonly Item[]; layout: Layout }>;

/** Lays the items out off the main thread. The last drawing stands until the next is ready. */
export function useLayout(items: readonly Item[]): Drawing | "failed" | undefined {
  const [drawing, setDrawing] = useState<Drawing | "failed">();
  const last = useRef<{ boxes: string; layout: Layout }>(null);
  useEffect(() => {
    const boxes = items.map(({ id, parent, needs, shape }): Box => ({
      id,
      parent,
      needs: [...needs],
      height: HEIGHTS[shape],
    }));
    const finish = (layout: Layout): void => {
      last.current = { boxes: JSON.stringify(boxes), layout };
      setDrawing({ items, layout });
    };
    if (last.current?.boxes === JSON.stringify(boxes)) return finish(last.current.layout);

    const worker = new Worker(new URL("./layout.worker.ts", import.meta.url));
    worker.addEventListener("message", ({ data }) => (data === "failed" ? setDrawing(data) : finish(data)));
    worker.addEventListener("error", () => setDrawing("failed"));
    worker.postMessage(boxes);
    return () => worker.terminate();
  }, [items]);
  return drawing;
}
