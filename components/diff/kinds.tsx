import type { ReactNode } from "react";
import type { Tone } from "@/components/ui/badge";
import { type ChangeKind, changeKinds, type KindCounts } from "@/lib/review/diff/kinds";

/** A colour never stands alone: each kind has a symbol, and its name is the word. */
export const KIND_LOOKS: Record<ChangeKind, Readonly<{ tone: Tone; symbol: string }>> = {
  create: { tone: "green", symbol: "+" },
  update: { tone: "amber", symbol: "~" },
  replace: { tone: "violet", symbol: "±" },
  destroy: { tone: "red", symbol: "−" },
  move: { tone: "blue", symbol: "→" },
  import: { tone: "blue", symbol: "→" },
  forget: { tone: "blue", symbol: "→" },
  read: { tone: "cyan", symbol: "<=" },
  unchanged: { tone: "grey", symbol: "=" },
};

export function KindSymbol({ kind }: Readonly<{ kind: ChangeKind }>): ReactNode {
  const { tone, symbol } = KIND_LOOKS[kind];
  return (
    <span
      aria-hidden
      data-tone={tone}
      className="grid size-5 shrink-0 place-items-center rounded bg-tone/12 font-mono text-sm leading-none font-bold text-tone"
    >
      {symbol}
    </span>
  );
}

export const changingKinds = (counts: KindCounts): ChangeKind[] =>
  changeKinds.filter((kind) => kind !== "unchanged" && counts[kind]);

export function Counts({ counts }: Readonly<{ counts: KindCounts }>): ReactNode {
  return (
    <span className="inline-flex flex-wrap gap-x-3">
      {changingKinds(counts).map((kind) => (
        <span key={kind} data-tone={KIND_LOOKS[kind].tone} className="font-medium whitespace-nowrap text-tone">
          {KIND_LOOKS[kind].symbol}
          {counts[kind]} {kind}
        </span>
      ))}
    </span>
  );
}
