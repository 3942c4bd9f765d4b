"use client";
import type { ReactNode } from "react";
import { KindSymbol } from "@/components/diff/kinds";
import { Rows } from "@/components/diff/rows";
import { useJson } from "@/components/hooks/use-json";
import type { Place } from "@/components/review/use-place";
import { LinkToRun } from "@/components/run/run-link";
import { EmptyState } from "@/components/ui/empty-state";
import { plural } from "@/components/ui/plural";
import { VirtualList } from "@/components/ui/virtual-list";
import { type Revision, revisionVerdict } from "@/lib/review/diff/revisions";
import type { RunLink } from "@/lib/server/runs/lineage";

const keyOf = ({ key }: Revision): string => key;

export function RevisionsTab({
  runId,
  since,
  place,
}: Readonly<{ runId: string; since: RunLink; place: Place }>): ReactNode {
  const { data: revisions, error } = useJson<Revision[]>(`/api/runs/${runId}/revisions?since=${since.number}`);
  if (error)
    return <EmptyState title="The plans could not be compared">{error.message} Reload to try again.</EmptyState>;
  if (!revisions) return <p className="p-4 text-muted">Comparing the plans…</p>;
  if (revisions.length === 0)
    return (
      <EmptyState title="The same changes">
        This plan does what <LinkToRun run={since} />, which you last saw, would have done.
      </EmptyState>
    );
  return (
    <>
      <p className="border-b px-4 py-2.5 text-sm">
        {plural(revisions.length, "difference")} from <LinkToRun run={since} />, which you last saw. Each value goes
        from that plan’s to this one’s.
      </p>
      <VirtualList label="Differences" items={revisions} keyOf={keyOf} labelOf={keyOf} usualHeight={70}>
        {(revision) => (
          <div className="grid grid-cols-1 gap-1.5 border-b px-3.5 py-2">
            <button
              type="button"
              onClick={() => place.select(revision.key, "changes")}
              className="flex flex-wrap items-center gap-x-2 text-left text-sm"
            >
              <KindSymbol kind={revision.now ?? "unchanged"} />
              <span className="mr-auto font-mono font-semibold wrap-anywhere">{revision.key}</span>
              <span className="text-muted">{revisionVerdict(revision)}</span>
            </button>
            {revision.rows.length > 0 && (
              <div className="sm:pl-7">
                <Rows rows={revision.rows} naming={{}} />
              </div>
            )}
          </div>
        )}
      </VirtualList>
    </>
  );
}
