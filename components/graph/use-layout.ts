import { useEffect, useRef, useState } from "react";
import { imageOf, type Item } from "./items";
import type { Box, Layout } from "./layout/layout";
import { HEIGHTS, IMAGE_LINE } from "./layout/sizes";

export type Drawing = Readonly<{ items: readonly Item[]; layout: Layout }>;

/** Lays the items out off the main thread. The last drawing stands until the next is ready. */
export function useLayout(items: readonly Item[]): Drawing | "failed" | undefined {
  const [drawing, setDrawing] = useState<Drawing | "failed">();
  const last = useRef<{ boxes: string; layout: Layout }>(null);
  useEffect(() => {
    const boxes = items.map((item): Box => {
      const { id, parent, needs, shape } = item;
      return { id, parent, needs: [...needs], height: HEIGHTS[shape] + (imageOf(item) ? IMAGE_LINE : 0) };
    });
    const finish = (layout: Layout): void => {
      last.current = { boxes: JSON.stringify(boxes), layout };
      setDrawing({ items, layout });
    };
    if (last.current?.boxes === JSON.stringify(boxes)) return finish(last.current.layout);

    const worker = new Worker(new URL("./layout/layout.worker.ts", import.meta.url));
    worker.addEventListener("message", ({ data }) => (data === "failed" ? setDrawing(data) : finish(data)));
    worker.addEventListener("error", () => setDrawing("failed"));
    worker.postMessage(boxes);
    return () => worker.terminate();
  }, [items]);
  return drawing;
}
