"use client";
import { type ReactNode, useState } from "react";
import { useJson } from "@/components/hooks/use-json";
import type { Cause } from "@/lib/review/causes/cause";
import type { DiffRow } from "@/lib/review/diff/rows";
import { type Naming, readTheSame, WithIds } from "./ids";
import { KIND_LOOKS } from "./kinds";
import { LargeValue } from "./large-value";
import { hasLines, LineDiff } from "./line-diff";
import { ValueText } from "./value";

const LOOKS = {
  add: KIND_LOOKS.create,
  remove: KIND_LOOKS.destroy,
  change: KIND_LOOKS.update,
  same: { tone: "grey", symbol: "" },
} as const;

const TINTED = "rounded-sm bg-tone/8 box-decoration-clone px-0.5 text-tone";

const isLarge = ({ before, after }: DiffRow): boolean => !!(before?.whole ?? after?.whole);

const isByLine = ({ before, after }: DiffRow): boolean =>
  [before, after].every((side) => !side || side.kind === "string") && (hasLines(before?.text) || hasLines(after?.text));

/** An address or a path. It breaks at a dot or a bracket, and inside a word only if that is wider than the line. */
export function Path({ path, naming }: Readonly<{ path: string; naming?: Naming }>): ReactNode {
  return path.split(/(?=[.[])/).map((word, at) => (
    <span key={at} className="inline-block max-w-full align-top whitespace-pre-wrap wrap-anywhere">
      {naming ? <WithIds text={word} {...naming} /> : word}
    </span>
  ));
}

function RowValue({
  row,
  linked,
  naming: wanted,
}: Pick<Props, "linked" | "naming"> & Readonly<{ row: DiffRow }>): ReactNode {
  const { change, before, after } = row;
  const naming = wanted && readTheSame(before?.text, after?.text) ? { ...wanted, whole: true } : wanted;
  if (isLarge(row)) return <LargeValue {...row} />;
  if (isByLine(row)) {
    return <LineDiff before={(change === "same" ? after : before)?.text} after={after?.text} />;
  }
  const isNewText = change === "change" && (after?.kind === "string" || after?.kind === "literal");
  return (
    <>
      {before && change !== "same" && (
        <span data-tone="red" className={before.kind === "secret" ? undefined : TINTED}>
          <ValueText value={before} naming={naming} />
        </span>
      )}
      {change === "change" && <span className="text-muted"> → </span>}
      {after && (
        <span data-tone="green" className={isNewText ? TINTED : undefined}>
          <ValueText value={after} {...{ linked, naming }} />
        </span>
      )}
    </>
  );
}

type Props = Readonly<{
  rows: readonly DiffRow[];
  /** Web addresses are links. */
  linked?: boolean;
  /** Without it, ids show as they are. */
  naming?: Naming;
  /** Told beside the values that are not yet known. */
  causes?: readonly Cause[];
}>;

const whyUnknown = ({ path, after }: DiffRow, causes: Props["causes"]): string | undefined =>
  after?.kind === "unknown"
    ? causes?.find(({ attribute }) => attribute === path.match(/^[\w-]+/)?.[0])?.sentence
    : undefined;

const keyOf = ({ path, more }: DiffRow): string => more?.url ?? path;

type RowProps = Omit<Props, "rows"> & Readonly<{ row: DiffRow; hasChanges: boolean }>;

/** One that stands for more gives way to them, once they are loaded. */
function Row({ row, ...shared }: RowProps): ReactNode {
  const { linked, naming, causes, hasChanges } = shared;
  const [isWanted, setWanted] = useState(false);
  const { data: loaded, error } = useJson<DiffRow[]>(isWanted ? row.more?.url : undefined);
  if (loaded) return loaded.map((one) => <Row key={keyOf(one)} row={one} {...shared} />);
  const isWide = isByLine(row) || isLarge(row);
  return (
    <div className="col-span-full grid grid-cols-subgrid">
      <dt data-tone={LOOKS[row.change].tone} className="flex">
        {hasChanges && <span className="w-4 shrink-0 font-bold text-tone">{LOOKS[row.change].symbol}</span>}
        <span className={row.change === "same" ? "min-w-0 text-muted" : "min-w-0"}>
          <Path path={row.path} naming={naming} />
        </span>
      </dt>
      <dd className={isWide ? "col-span-full min-w-0 pl-4" : "min-w-0 @max-md:pb-1 @max-md:pl-4"}>
        {row.more ? (
          <button type="button" onClick={() => setWanted(true)} className="link min-h-6 text-left font-sans">
            {error?.message ??
              (isWanted ? "Loading…" : `Show more of the other ${row.more.count.toLocaleString("en-US")}`)}
          </button>
        ) : (
          <RowValue {...{ row, linked, naming }} />
        )}{" "}
        {whyUnknown(row, causes) && <span className="font-sans text-muted">because {whyUnknown(row, causes)}</span>}
        {row.forcesReplacement && <span className="font-sans whitespace-nowrap text-violet">forces replacement</span>}
      </dd>
    </div>
  );
}

/** Attributes and their values, with or without changes. */
export function Rows({ rows, ...shared }: Props): ReactNode {
  const hasChanges = rows.some(({ change }) => change !== "same");
  return (
    <div className="@container">
      <dl className="grid gap-x-4 font-mono text-xs leading-5 wrap-anywhere @md:grid-cols-[fit-content(55%)_minmax(0,1fr)]">
        {rows.map((row) => (
          <Row key={keyOf(row)} {...{ row, hasChanges }} {...shared} />
        ))}
      </dl>
    </div>
  );
}
