"use client";
import { type KeyboardEvent, type PointerEvent, type ReactNode } from "react";

/** In percent of the width. Narrower than `least`, the picture is put away. */
export const SPLIT = { usual: 50, least: 20, most: 75, step: 5 } as const;

export const toSplit = (percent: number): number =>
  percent < SPLIT.least / 2 ? 0 : Math.round(Math.min(SPLIT.most, Math.max(SPLIT.least, percent)));

type Props = Readonly<{
  split: number;
  /** While it is dragged. */
  onMove(split: number): void;
  onSettle(split: number): void;
}>;

/** The line between two panes, which are its parent's whole width. */
export function Divider({ split, onMove, onSettle }: Props): ReactNode {
  function drag({ currentTarget, pointerId, clientX }: PointerEvent<HTMLElement>): void {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = currentTarget.parentElement!.getBoundingClientRect();
    onMove(toSplit((100 * (clientX - left)) / width));
  }
  function press(event: KeyboardEvent): void {
    const next = {
      ArrowLeft: split > SPLIT.least ? split - SPLIT.step : 0,
      ArrowRight: Math.max(SPLIT.least, split + SPLIT.step),
      Home: 0,
      End: SPLIT.most,
      Enter: split ? 0 : SPLIT.usual,
    }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    onSettle(toSplit(next));
  }
  return (
    <div
      role="separator"
      aria-label="Width of the picture"
      aria-orientation="vertical"
      aria-valuemin={0}
      aria-valuemax={SPLIT.most}
      aria-valuenow={split}
      tabIndex={0}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={drag}
      onLostPointerCapture={() => onSettle(split)}
      onDoubleClick={() => onSettle(SPLIT.usual)}
      onKeyDown={press}
      className="relative z-10 col-start-2 row-span-2 row-start-1 cursor-col-resize touch-none bg-line outline-offset-0 select-none before:absolute before:inset-y-0 before:-right-1.5 before:-left-0.5 after:absolute after:top-1/2 after:-left-0.5 after:h-8 after:w-[5px] after:rounded-full after:bg-edge hover:bg-accent hover:after:bg-accent max-lg:hidden"
    />
  );
}
