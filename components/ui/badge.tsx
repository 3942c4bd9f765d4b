import type { ReactNode } from "react";

export type Tone = "grey" | "green" | "amber" | "violet" | "red" | "blue" | "cyan";

export function Badge({ tone = "grey", children }: Readonly<{ tone?: Tone; children: ReactNode }>): ReactNode {
  return (
    <span
      data-tone={tone}
      className="inline-flex shrink-0 items-center gap-1 rounded-full bg-tone/10 px-2 py-0.5 font-sans text-xs font-medium whitespace-nowrap text-tone [&_svg]:size-3.5"
    >
      {children}
    </span>
  );
}
