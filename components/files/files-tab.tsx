"use client";
import { Download } from "lucide-react";
import { Fragment, type ReactNode, useMemo, useRef, useState } from "react";
import { type Commenter, useDraftSubjects } from "@/components/comments/drafts";
import { useKeys } from "@/components/hooks/use-keys";
import { useUrlState } from "@/components/hooks/use-url-state";
import { parseLine, type Place } from "@/components/review/use-place";
import { useCauses, useEntries, useGraph } from "@/components/review/use-review";
import { LinkToRun } from "@/components/run/run-link";
import type { RunPage } from "@/components/run/run-page";
import { Button } from "@/components/ui/button";
import { buttonStyle } from "@/components/ui/button-style";
import { EmptyState } from "@/components/ui/empty-state";
import { SearchInput } from "@/components/ui/fields";
import { plural } from "@/components/ui/plural";
import { groupBy } from "@/lib/collections/maps";
import { allows } from "@/lib/server/access/permissions";
import { runKinds } from "@/lib/server/runs/kinds";
import { FileCard } from "./file-card";
import { inReadingOrder, isOfRootModule } from "./file-order";
import { mapSource, type SourceMap } from "./source-map";

type Props = RunPage & Readonly<{ url: string; place: Place; commenter: Commenter }>;

const FILES_AT_ONCE = 100;

function useSourceMap(url: string, root: string): SourceMap {
  const [entries, causes, graph] = [useEntries(url).data, useCauses(url), useGraph(url).data];
  return useMemo(
    () =>
      mapSource(entries && causes && graph ? { entries, causes, graph } : { entries: [], causes: [], graph: [] }, root),
    [entries, causes, graph, root],
  );
}

function Downloads({ run, role }: RunPage): ReactNode {
  const download = (what: string, label: string): ReactNode => (
    <a href={`/api/v1/runs/${run.id}/${what}`} className={buttonStyle()}>
      <Download aria-label="Download" /> {label}
    </a>
  );
  return (
    allows(role, "run.download") && (
      <>
        {download("files", "Files")}
        {run.editedInBrowser && download("patch", "Edits as a patch")}
      </>
    )
  );
}

/** Every changed file as a diff, and the others closed below. With none changed, the root module is open. */
export default function FilesTab({ url, place, commenter, ...page }: Props): ReactNode {
  const {
    run,
    files: { files, root, lastApplied },
  } = page;
  const search = useRef<HTMLInputElement>(null);
  const [text, setText] = useUrlState("files");
  const [most, setMost] = useState(FILES_AT_ONCE);
  const map = useSourceMap(url, root);
  const changed = files.filter(({ change }) => change).map(({ path }) => path);
  // Who opens the tab comes for the diffs, so a resource that was selected before does not lead away from them.
  const [selectedBefore] = useState(place.selection.startsWith("local.") ? "" : place.selection);
  const declared = map.lineOf(place.selection);
  const leadsAway = place.selection === selectedBefore && changed.length > 0 && !changed.includes(declared?.file ?? "");
  const mark = place.line ?? (leadsAway ? undefined : declared);
  const threads = groupBy(page.threads, ({ line }) => line?.file);
  const drafts = groupBy(
    useDraftSubjects(commenter).flatMap((subject) => parseLine(subject) ?? []),
    ({ file }) => file,
  );

  const marked = mark?.file;
  const ordered = useMemo(() => inReadingOrder(files, root), [files, root]);
  // A module's file may be named through a link to its folder.
  const all = !marked || files.some(({ path }) => path === marked) ? ordered : [...ordered, { path: marked }];
  const found = all.filter(({ path }) => path === marked || path.toLowerCase().includes(text.trim().toLowerCase()));
  const shown = found.filter(({ path }, index) => index < most || path === marked || drafts.has(path));

  function step(by: number): void {
    const at = found.findIndex(({ path }) => path === marked);
    const next = found[at < 0 ? 0 : at + by];
    if (!next) return;
    if (at + by === most) setMost(most + FILES_AT_ONCE);
    place.showSource({ file: next.path, line: 0 });
  }
  useKeys({ j: () => step(1), k: () => step(-1), "/": () => search.current?.focus() });

  // What was fetched is kept by its URL, so that names what the file is compared with.
  const fileUrl = `/api/runs/${run.id}/file?since=${lastApplied?.number ?? 0}`;
  return (
    <>
      <div className="grid grid-cols-1 gap-1.5 border-b px-3 py-2">
        <div className="flex items-center gap-2">
          <SearchInput ref={search} label="Find a file" value={text} onValue={setText} className="flex-1 py-1!" />
          <Downloads {...page} />
        </div>
        {lastApplied && (
          <p className="text-sm text-muted">
            {changed.length > 0 ? plural(changed.length, "file") : "No file"} changed since{" "}
            <LinkToRun run={lastApplied} />
            {runKinds[run.kind].appliedHere && " was applied"}.
          </p>
        )}
      </div>
      <div data-files className="min-h-0 flex-1 basis-0 overflow-y-auto">
        {shown.map(({ path, change }, index) => (
          <Fragment key={path}>
            {!change && shown[index - 1]?.change && (
              <h2 className="border-b px-3.5 pt-4 pb-1.5 text-xs font-semibold text-muted">Unchanged</h2>
            )}
            <FileCard
              {...{ path, change, map, place, commenter }}
              url={fileUrl}
              startsOpen={changed.length > 0 ? !!change : isOfRootModule(path, root)}
              threads={threads.get(path) ?? []}
              drafts={drafts.get(path) ?? []}
              mark={path === marked ? mark : undefined}
            />
          </Fragment>
        ))}
        {found.length > shown.length && (
          <Button className="m-3" onClick={() => setMost(most + FILES_AT_ONCE)}>
            Show more files ({(found.length - shown.length).toLocaleString("en")} left)
          </Button>
        )}
        {found.length === 0 && <EmptyState title="No file matches">Clear the filter to see every file.</EmptyState>}
      </div>
    </>
  );
}
