"use client";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { Cause } from "@/lib/review/causes/cause";
import type { DiffRow } from "@/lib/review/diff/rows";
import { KIND_LOOKS } from "./kinds";
import { hasLines, LineDiff } from "./line-diff";
import { ValueText } from "./value";

const LOOKS = {
  add: KIND_LOOKS.create,
  remove: KIND_LOOKS.destroy,
  change: KIND_LOOKS.update,
  same: { tone: "grey", symbol: "" },
} as const;

const TINTED = "rounded-sm bg-tone/8 box-decoration-clone px-0.5 text-tone";

const isByLine = ({ before, after }: DiffRow): boolean =>
  [before, after].every((side) => !side || side.kind === "string") && (hasLines(before?.text) || hasLines(after?.text));

/** A browser breaks a line at neither a dot, a bracket nor an underscore, and would cut a long path in mid-word. */
const breakable = (path: string): ReactNode =>
  path.split(/(?=[.[])|(?<=_)/).map((word, at) => [word, <wbr key={at} />]);

function RowValue({ row, linked }: Readonly<{ row: DiffRow; linked?: boolean }>): ReactNode {
  const { change, before, after } = row;
  if (isByLine(row)) {
    return <LineDiff before={(change === "same" ? after : before)?.text} after={after?.text} />;
  }
  const isNewText = change === "change" && (after?.kind === "string" || after?.kind === "literal");
  return (
    <>
      {before && change !== "same" && (
        <span data-tone="red" className={before.kind === "secret" ? undefined : TINTED}>
          <ValueText value={before} />
        </span>
      )}
      {change === "change" && <span className="text-muted"> → </span>}
      {after && (
        <span data-tone="green" className={isNewText ? TINTED : undefined}>
          <ValueText value={after} linked={linked} />
        </span>
      )}
    </>
  );
}

type Props = Readonly<{
  rows: readonly DiffRow[];
  /** Web addresses are links. */
  linked?: boolean;
  /** Told beside the values that are not yet known. */
  causes?: readonly Cause[];
}>;

const whyUnknown = ({ path, after }: DiffRow, causes: Props["causes"]): string | undefined =>
  after?.kind === "unknown"
    ? causes?.find(({ attribute }) => attribute === path.match(/^[\w-]+/)?.[0])?.sentence
    : undefined;

/** Attributes and their values, with or without changes. */
export function Rows({ rows, linked, causes }: Props): ReactNode {
  const hasChanges = rows.some(({ change }) => change !== "same");
  return (
    <div className="@container">
      <dl className="grid gap-x-4 font-mono text-xs leading-5 wrap-anywhere @md:grid-cols-[fit-content(55%)_minmax(0,1fr)]">
        {rows.map((row) => (
          <div key={row.path} className="col-span-full grid grid-cols-subgrid">
            <dt data-tone={LOOKS[row.change].tone} className="flex">
              {hasChanges && <span className="w-4 shrink-0 font-bold text-tone">{LOOKS[row.change].symbol}</span>}
              <span className={row.change === "same" ? "text-muted" : undefined}>{breakable(row.path)}</span>
            </dt>
            <dd className={isByLine(row) ? "col-span-full min-w-0 pl-4" : "min-w-0 @max-md:pb-1 @max-md:pl-4"}>
              <RowValue row={row} linked={linked} />{" "}
              {whyUnknown(row, causes) && (
                <span className="font-sans text-muted">because {whyUnknown(row, causes)}</span>
              )}
              {row.forcesReplacement && <Badge tone="violet">forces replacement</Badge>}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
