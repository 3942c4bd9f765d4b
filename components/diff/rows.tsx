import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { DiffRow } from "@/lib/review/diff";
import { KIND_LOOKS } from "./kinds";
import { isMultiline, LineDiff, ValueText } from "./value";

const LOOKS = {
  add: KIND_LOOKS.create,
  remove: KIND_LOOKS.destroy,
  change: KIND_LOOKS.update,
  same: { tone: "grey", symbol: "" },
} as const;

function RowValue({ row: { change, before, after }, linked }: Readonly<{ row: DiffRow; linked?: boolean }>): ReactNode {
  const comparable = [before, after].every((side) => !side || side.kind === "string");
  if (comparable && (isMultiline(before) || isMultiline(after))) {
    return <LineDiff before={(change === "same" ? after : before)?.text} after={after?.text} />;
  }
  return (
    <>
      {before && change !== "same" && (
        <span
          data-tone="red"
          className={
            before.kind === "secret" ? undefined : "rounded-sm bg-tone/8 box-decoration-clone px-0.5 text-tone"
          }
        >
          <ValueText value={before} />
        </span>
      )}
      {change === "change" && <span className="text-muted"> → </span>}
      {after && (
        <span
          data-tone="green"
          className={
            change === "change" && (after.kind === "string" || after.kind === "literal")
              ? "rounded-sm bg-tone/8 box-decoration-clone px-0.5 text-tone"
              : undefined
          }
        >
          <ValueText value={after} linked={linked} />
        </span>
      )}
    </>
  );
}

/** Attributes and their values, with or without changes. With `linked`, web addresses are links. */
export function Rows({ rows, linked }: Readonly<{ rows: readonly DiffRow[]; linked?: boolean }>): ReactNode {
  const hasChanges = rows.some(({ change }) => change !== "same");
  return (
    <div className="@container">
      <dl className="grid gap-x-4 font-mono text-xs leading-5 wrap-anywhere @md:grid-cols-[fit-content(55%)_minmax(0,1fr)]">
        {rows.map((row) => (
          <div key={row.path} className="col-span-full grid grid-cols-subgrid">
            <dt data-tone={LOOKS[row.change].tone} className="flex">
              {hasChanges && <span className="w-4 shrink-0 font-bold text-tone">{LOOKS[row.change].symbol}</span>}
              <span className={row.change === "same" ? "text-muted" : undefined}>{row.path}</span>
            </dt>
            <dd className="min-w-0 @max-md:pb-1 @max-md:pl-4">
              <RowValue row={row} linked={linked} />{" "}
              {row.forcesReplacement && <Badge tone="violet">forces replacement</Badge>}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
