"use client";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Rows } from "@/components/diff/rows";
import { LineLink } from "@/components/source/line-link";
import type { Cause } from "@/lib/review/causes/cause";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { Detail } from "@/lib/review/diff/outline";
import type { Depth } from "./list-filters";
import type { Line } from "./use-place";

type ShowSource = ((line: Line) => void) | undefined;
type Props = Readonly<{ detail: Detail; kind: ChangeKind; depth: Depth; onShowSource: ShowSource }>;

const TOLD_CAUSES = 3;

const FOLDED: Partial<Record<ChangeKind, string>> = { destroy: "more", create: "set by default or by the provider" };

/** A sentence that begins with its line has the link there, and any other at its end. */
function Sentence({
  sentence,
  location,
  onShowSource,
}: Pick<Cause, "sentence" | "location"> & Pick<Props, "onShowSource">): ReactNode {
  if (!location || !onShowSource) return sentence;
  const [link, name] = [
    <LineLink key="line" line={location} onClick={onShowSource} />,
    `${location.file}:${location.line}`,
  ];
  return sentence.startsWith(`${name} `) ? [link, sentence.slice(name.length)] : [sentence, " ", link];
}

function Because({
  causes,
  most,
  onShowSource,
}: Readonly<{ causes: readonly Cause[]; most: number; onShowSource: ShowSource }>): ReactNode {
  const distinct = [...new Map(causes.map((cause) => [cause.sentence, cause])).values()];
  return (
    <p className="text-sm wrap-anywhere">
      {distinct.slice(0, most).map(({ sentence, location }, index) => (
        <span key={sentence}>
          <span className="text-muted">{index === 0 ? "because " : ", and "}</span>
          <Sentence {...{ sentence, location, onShowSource }} />
        </span>
      ))}
      {distinct.length > most && <span className="text-muted">, and {distinct.length - most} more</span>}
    </p>
  );
}

export function ChangeDetail({
  detail: { notes, rows, causes, location },
  kind,
  depth,
  onShowSource,
}: Props): ReactNode {
  const [unfolded, setUnfolded] = useState(depth === "everything");
  const [featured, folded] = [rows.filter(({ folded }) => !folded), rows.filter(({ folded }) => folded)];
  // Most causes of a new object say why a value is not yet known, and are told beside that value.
  const isNew = kind === "create" || kind === "read";
  const told = isNew ? causes.filter(({ attribute }) => !attribute) : causes;
  return (
    <>
      {told.length > 0 && (
        <Because causes={told} onShowSource={onShowSource} most={unfolded ? Infinity : TOLD_CAUSES} />
      )}
      {notes.length > 0 && <p className="text-sm wrap-anywhere text-muted">{notes.join(" ")}</p>}
      {depth !== "summary" && (unfolded || featured.length > 0) && (
        <Rows rows={unfolded ? [...featured, ...folded] : featured} causes={isNew ? causes : undefined} />
      )}
      {depth !== "summary" && rows.length > 0 && (
        <div className="flex flex-wrap items-center justify-end gap-x-3 empty:hidden">
          {folded.length > 0 && (
            <button
              type="button"
              aria-expanded={unfolded}
              onClick={() => setUnfolded(!unfolded)}
              className="mr-auto flex min-h-6 items-center gap-0.5 text-xs text-muted hover:text-ink"
            >
              <ChevronRight className={clsx("size-3.5!", unfolded && "rotate-90")} />
              {folded.length} {FOLDED[kind] ?? "unchanged or set by the provider"}
            </button>
          )}
          {location && onShowSource && <LineLink line={location} onClick={onShowSource} />}
        </div>
      )}
    </>
  );
}
