"use client";
import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, type ReactNode, useCallback, useEffect, useEffectEvent, useRef } from "react";

type Props<Item> = Readonly<{
  label: string;
  items: readonly Item[];
  /** `keyOf` must be the same function from one render to the next. */
  keyOf(item: Item): string;
  labelOf?(item: Item): string | undefined;
  usualHeight: number;
  /** The key of an item to bring into view. */
  reveal?: string;
  children(item: Item): ReactNode;
}>;

const BEYOND_VIEW = 14;

/** Scrolling changes neither `draw` nor an item, so it draws only the items that come into view. */
const Drawn = memo(({ item, draw }: Readonly<{ item: never; draw(item: never): ReactNode }>) => draw(item));
Drawn.displayName = "Drawn";

/** A scrolling list that fills its parent, and draws only the items in and near view. */
export function VirtualList<Item>({
  label,
  items,
  keyOf,
  labelOf,
  usualHeight,
  reveal,
  children,
}: Props<Item>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- the React Compiler is not used
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => keyOf(items[index]), [items, keyOf]),
    estimateSize: () => usualHeight,
    overscan: BEYOND_VIEW,
    useFlushSync: false,
  });

  const [drawn, height] = [list.getVirtualItems(), list.getTotalSize()];
  /** The item that was scrolled to, until the reader takes over. */
  const followed = useRef<string>(undefined);
  const letGo = (): void => (followed.current = undefined);

  const bringIntoView = useEffectEvent((key: string): boolean => {
    const index = items.findIndex((item) => keyOf(item) === key);
    const { startIndex = 0, endIndex = 0 } = list.range ?? {};
    const isOutOfView = index >= 0 && (index < startIndex || index >= endIndex);
    if (isOutOfView) list.scrollToIndex(index, { align: "start" });
    return isOutOfView;
  });
  useEffect(() => {
    followed.current = reveal && bringIntoView(reveal) ? reveal : undefined;
  }, [reveal]);

  // Items grow as their details load, which near the list's end pushes the followed one out of view.
  const follow = useEffectEvent(() => {
    const key = followed.current;
    if (key && drawn.some((item) => item.key === key)) bringIntoView(key);
  });
  useEffect(() => follow(), [height]);

  return (
    <div
      ref={scroller}
      tabIndex={0}
      onWheel={letGo}
      onPointerDown={letGo}
      onKeyDown={letGo}
      className="min-h-0 flex-1 overflow-y-auto bg-surface -outline-offset-2 will-change-scroll contain-strict [overflow-anchor:none]"
    >
      <ul aria-label={label} style={{ height, paddingTop: drawn[0]?.start }}>
        {drawn.map(({ key, index }) => (
          <li
            key={key}
            ref={list.measureElement}
            data-index={index}
            className="contain-content"
            aria-label={labelOf?.(items[index])}
            aria-posinset={index + 1}
            aria-setsize={items.length}
          >
            <Drawn item={items[index] as never} draw={children} />
          </li>
        ))}
      </ul>
    </div>
  );
}
