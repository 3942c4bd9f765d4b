"use client";
import clsx from "clsx";
import { type ReactNode, useMemo } from "react";
import { Change } from "@/components/diff/change";
import { KIND_LOOKS } from "@/components/diff/kinds";
import { Diagnostics } from "@/components/source/diagnostics";
import { EmptyState } from "@/components/ui/empty-state";
import { controlStyle } from "@/components/ui/fields";
import { useUrlState } from "@/components/ui/use-url-state";
import type { ChangeView } from "@/lib/review/changes";
import { changeKinds, countKinds, worstFirst } from "@/lib/review/kinds";
import type { Review } from "@/lib/review/review";
import type { QuotedDiagnostic } from "@/lib/server/uploads/sources";
import type { Progress } from "./progress";

type Props = Readonly<{
  review: Review;
  diagnostics: readonly QuotedDiagnostic[];
  progress: ReadonlyMap<string, Progress>;
  selection: string;
  onSelect(address: string): void;
  onShowSource(address: string): void;
}>;

export function ChangesTab({ review, diagnostics, progress, selection, onSelect, onShowSource }: Props): ReactNode {
  const [filter, setFilter] = useUrlState("filter");
  const [kindFilter, setKindFilter] = useUrlState("kind");
  const locations = useMemo(() => new Map(review.graph.map(({ id, location }) => [id, location])), [review]);
  const counts = countKinds(review.changes);

  const isSelected = ({ key, block }: ChangeView): boolean => selection === key || selection === block;
  const passes = ({ key, kind }: ChangeView): boolean =>
    key.toLowerCase().includes(filter.trim().toLowerCase()) &&
    (kindFilter ? kind === kindFilter : kind !== "unchanged");
  const shown = (changes: readonly ChangeView[]): ChangeView[] =>
    changes.filter((change) => passes(change) || isSelected(change));
  const rank = ({ key, kind }: ChangeView): number =>
    progress.get(key)?.state === "failed" ? -1 : worstFirst.indexOf(kind);
  const sections = [
    { title: "Resources", changes: shown(review.changes).sort((a, b) => rank(a) - rank(b)) },
    { title: "Outputs", changes: shown(review.outputs) },
    { title: "Changed outside Plandock", changes: shown(review.drift) },
  ].filter(({ changes }) => changes.length > 0);
  const leader = sections.flatMap(({ changes }) => changes).find(isSelected);

  const inPlace = new Set(shown(review.changes).map(({ key }) => key));
  const loose = diagnostics.filter(({ address }) => !address || !inPlace.has(address));

  return (
    <>
      <div className="sticky top-0 z-10 flex flex-wrap items-center gap-1.5 border-b bg-surface px-3 py-2">
        <input
          type="search"
          aria-label="Filter by address"
          placeholder="Filter by address"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
          className={clsx(controlStyle, "flex-1 basis-36 py-1!")}
        />
        {changeKinds
          .filter((kind) => counts[kind])
          .map((kind) => (
            <button
              key={kind}
              type="button"
              aria-pressed={kind === kindFilter}
              onClick={() => setKindFilter(kind === kindFilter ? "" : kind)}
              data-tone={KIND_LOOKS[kind].tone}
              className="h-7 rounded-md border px-2 text-xs font-medium text-tone hover:bg-tone/8 aria-pressed:border-tone aria-pressed:bg-tone/10"
            >
              {KIND_LOOKS[kind].symbol} {kind} {counts[kind]}
            </button>
          ))}
      </div>
      {loose.length > 0 && (
        <div className="border-b p-3">
          <Diagnostics diagnostics={loose} />
        </div>
      )}
      {sections.map(({ title, changes }) => (
        <section key={title} aria-label={title}>
          {title !== "Resources" && (
            <h2 className="border-b bg-subtle px-3.5 py-1.5 text-xs font-semibold text-muted">{title}</h2>
          )}
          <ul>
            {changes.map((change) => {
              const isPlanned = title === "Resources";
              const own = diagnostics.filter(({ address }) => isPlanned && address === change.key);
              return (
                <Change
                  key={change.key}
                  change={change}
                  location={locations.get(change.block)}
                  progress={isPlanned ? progress.get(change.key) : undefined}
                  selected={isSelected(change)}
                  leads={change === leader}
                  onSelect={onSelect}
                  onShowSource={onShowSource}
                >
                  {own.length > 0 && <Diagnostics diagnostics={own} />}
                </Change>
              );
            })}
          </ul>
        </section>
      ))}
      {sections.length === 0 &&
        (filter || kindFilter ? (
          <EmptyState title="Nothing matches">Clear the filter to see every change.</EmptyState>
        ) : (
          <EmptyState title="No changes">What runs already matches the configuration.</EmptyState>
        ))}
    </>
  );
}
