import { type RefObject, useEffect, useRef } from "react";

/** For a row of tabs that scrolls sideways: keeps the active one in view, without scrolling the page. */
export function useTabInView<Row extends HTMLElement>(active: string): RefObject<Row | null> {
  const ref = useRef<Row>(null);
  useEffect(() => {
    const row = ref.current;
    if (!row) return;
    const observer = new ResizeObserver(() => {
      const tab = row.querySelector("[aria-current=page], [aria-selected=true]")?.getBoundingClientRect();
      const { left, width } = row.getBoundingClientRect();
      if (tab) row.scrollLeft += tab.left - left - (width - tab.width) / 2;
    });
    // The tabs change width when their font arrives.
    for (const element of [row, ...row.children]) observer.observe(element);
    return () => observer.disconnect();
  }, [active]);
  return ref;
}
