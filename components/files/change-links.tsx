import { CornerDownRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { KIND_LOOKS } from "@/components/diff/kinds";
import { sharedName } from "@/components/review/list-items";
import type { Place } from "@/components/review/use-place";
import { groupBy } from "@/lib/collections/maps";
import type { Entry } from "@/lib/review/diff/outline";

const AT_FIRST = 6;
const PER_CLICK = 50;

type Props = Readonly<{ label: string; changes: readonly Entry[]; place: Place }>;

/** Leads from a line to changes in the list. A block's instances share a link. */
export function ChangeLinks({ label, changes, place }: Props): ReactNode {
  const [most, setMost] = useState(AT_FIRST);
  const groups = [...groupBy(changes, ({ block, kind }) => `${kind} ${block}`)];
  if (groups.length === 0) return null;
  return (
    <div role="group" aria-label={label} className="flex flex-wrap items-center gap-1.5 font-sans text-xs text-muted">
      <CornerDownRight className="size-3.5!" /> {label}
      {groups.slice(0, most).map(([id, members]) => {
        const [{ key, block, kind }] = members;
        return (
          <button
            key={id}
            type="button"
            data-tone={KIND_LOOKS[kind].tone}
            onClick={() => place.select(key, "changes")}
            className="min-h-6 rounded-md border bg-surface px-1.5 text-left wrap-anywhere hover:border-tone"
          >
            <span className="text-tone">
              {KIND_LOOKS[kind].symbol} {kind}
            </span>{" "}
            <span className="font-medium text-ink">{sharedName(members) ?? (members.length > 1 ? block : key)}</span>
            {members.length > 1 && ` ×${members.length.toLocaleString("en")}`}
          </button>
        );
      })}
      {groups.length > most && (
        <button type="button" className="link min-h-6" onClick={() => setMost(most + PER_CLICK)}>
          and {(groups.length - most).toLocaleString("en")} more
        </button>
      )}
    </div>
  );
}
