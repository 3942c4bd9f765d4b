import clsx from "clsx";
import type { ReactNode } from "react";

const KEPT_END = 8;

type Props = Readonly<{
  name: string;
  /** How many of its last letters always show. */ end?: number;
  className?: string;
}>;

/** Where there is no room for a name, its middle goes: names that start alike mostly differ at the end. */
export function CutName({ name, end = KEPT_END, className }: Props): ReactNode {
  const letters = [...name];
  return (
    // A screen reader would read the two halves as two words, so it gets the title.
    <span role="img" title={name} className={clsx("flex min-w-0 whitespace-pre", className)}>
      <span aria-hidden className="overflow-hidden text-ellipsis">
        {letters.slice(0, -end).join("")}
      </span>
      <span aria-hidden className="shrink-0">
        {letters.slice(-end).join("")}
      </span>
    </span>
  );
}
