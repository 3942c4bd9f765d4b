"use client";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { WithIds } from "@/components/diff/ids";
import { Rows } from "@/components/diff/rows";
import { LineLink } from "@/components/source/line-link";
import type { Cause } from "@/lib/review/causes/cause";
import { isChained } from "@/lib/review/causes/roots";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { Detail, Entry } from "@/lib/review/diff/outline";
import { CauseSentence, type ShowSource } from "./cause-sentence";
import { withImageNamed } from "./image-row";
import type { Depth } from "./list-filters";

type Props = Readonly<{
  entry: Entry;
  detail: Detail;
  depth: Depth;
  /** A chosen change tells all its causes, and offers its other attributes and its line. */
  isChosen: boolean;
  /** The cause that it is listed under, which it does not tell again. */
  under?: number;
  onShowSource: ShowSource;
}>;

const TOLD_CAUSES = 3;

const FOLDED: Partial<Record<ChangeKind, string>> = { destroy: "more", create: "set by default or by the provider" };

function Because({
  causes,
  most,
  lead,
  onShowSource,
}: Readonly<{ causes: readonly Cause[]; most: number; lead: string; onShowSource: ShowSource }>): ReactNode {
  const distinct = [...new Map(causes.map((cause) => [cause.sentence, cause])).values()];
  return (
    <p className="text-sm wrap-anywhere">
      {distinct.slice(0, most).map((cause, index) => (
        <span key={cause.sentence}>
          <span className="text-muted">{index === 0 ? lead : ", and "}</span>
          <CauseSentence {...{ cause, onShowSource }} />
        </span>
      ))}
      {distinct.length > most && <span className="text-muted">, and {distinct.length - most} more</span>}
    </p>
  );
}

export function ChangeDetail({ entry, detail, depth, isChosen, under, onShowSource }: Props): ReactNode {
  const [{ kind }, { notes, causes, location }] = [entry, detail];
  const whole = depth === "everything";
  const [unfolded, setUnfolded] = useState(whole);
  const isFull = isChosen || unfolded || whole;
  const { rows, names } = withImageNamed(entry, detail);
  const [featured, folded] = [rows.filter(({ folded }) => !folded), rows.filter(({ folded }) => folded)];
  // Most causes of a new object say why a value is not yet known, and are told beside that value.
  const isNew = kind === "create" || kind === "read";
  const own = isNew ? causes.filter(({ attribute }) => !attribute) : causes;
  const isAbove = (cause: (typeof causes)[number]): boolean =>
    under !== undefined && cause.root === under && !(isFull && isChained(cause));
  const told = own.filter((cause) => !isAbove(cause));
  const isAlso = under !== undefined && told.every(({ root }) => root !== under);
  const toldLines = own.map((cause) => `${cause.location?.file}:${cause.location?.line}`);
  return (
    <>
      {told.length > 0 && (
        <Because
          causes={told}
          lead={isAlso ? "also because " : "because "}
          most={isFull ? Infinity : TOLD_CAUSES}
          onShowSource={onShowSource}
        />
      )}
      {notes.length > 0 && (
        <p className="text-xs leading-5 wrap-anywhere text-muted">
          <WithIds text={notes.join(" ")} whole={whole} />
        </p>
      )}
      {depth !== "summary" && (unfolded || featured.length > 0) && (
        <Rows
          rows={unfolded ? [...featured, ...folded] : featured}
          naming={{ names, whole }}
          causes={isNew ? causes : undefined}
        />
      )}
      {isFull && (
        <div className="flex flex-wrap items-center justify-end gap-x-3 empty:hidden">
          {folded.length > 0 && depth !== "summary" && (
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
          {location && onShowSource && !toldLines.includes(`${location.file}:${location.line}`) && (
            <LineLink line={location} onClick={onShowSource} />
          )}
        </div>
      )}
    </>
  );
}
