"use client";
import { type ReactNode, useMemo } from "react";
import { useUrlState } from "@/components/hooks/use-url-state";
import { ServicesPicture } from "@/components/services/services-picture";
import { EmptyState } from "@/components/ui/empty-state";
import type { Entry } from "@/lib/review/diff/outline";
import { isManaged, objectTypeOf } from "@/lib/review/services/objects";
import { type PictureProps, ReviewGraph } from "./review-graph";
import { useLive, usePicture } from "./use-picture";

const VIEWS = { services: "Services", dependencies: "Dependencies", order: "Apply order" };
type View = keyof typeof VIEWS;

const isDrawn = (entry: Entry): boolean => !!objectTypeOf(entry) && isManaged(entry);

/** Whether there is a Services picture, and whether it has the plan's changes in it. */
function servicesIn(entries: readonly Entry[] = []): Readonly<{ exists: boolean; tells: boolean }> {
  const resources = entries.filter(({ section }) => section !== "drift" && section !== "outputs");
  const changing = resources.filter(({ kind }) => kind !== "unchanged");
  const exists = resources.some(isDrawn);
  return { exists, tells: changing.length > 0 ? changing.some(isDrawn) : exists };
}

/** Services, Dependencies or Apply order, and the switch between them. */
export function ReviewPicture(props: PictureProps): ReactNode {
  const { url, entries, progress, selection, onSelect } = props;
  const [asked, setView] = useUrlState("view");
  const { exists, tells } = useMemo(() => servicesIn(entries), [entries]);
  const { data: picture, error } = usePicture(url, exists);
  const offered = { services: exists, dependencies: true, order: !!progress };
  const views = (Object.keys(VIEWS) as View[]).filter((view) => offered[view]);
  const opening = !asked && tells && !picture?.isPartial ? "services" : "dependencies";
  const view = views.find((one) => one === asked) ?? opening;
  const live = useLive(url, view === "services");

  function content(): ReactNode {
    if (view !== "services") return <ReviewGraph {...props} inOrder={view === "order"} />;
    if (error) return <EmptyState title="The services could not be loaded">{error.message}</EmptyState>;
    if (!picture) return <p className="p-4 text-muted">Drawing the services…</p>;
    return (
      <div className="h-full overflow-y-auto bg-surface contain-strict">
        <ServicesPicture {...{ picture, live, progress }} pointing={{ selection, onSelect }} />
      </div>
    );
  }

  return (
    <div className="flex size-full flex-col">
      <div className="flex min-h-[41px] items-center border-b bg-surface pr-10 pl-1.5">
        <div role="group" aria-label="Picture" className="flex min-w-0 flex-1 overflow-x-auto pb-px">
          {entries &&
            views.map((one) => (
              <button
                key={one}
                type="button"
                aria-pressed={one === view}
                onClick={() => setView(one)}
                className="tab aria-pressed:border-accent aria-pressed:text-ink"
              >
                {VIEWS[one]}
              </button>
            ))}
        </div>
      </div>
      <div className="min-h-0 flex-1">{content()}</div>
    </div>
  );
}
