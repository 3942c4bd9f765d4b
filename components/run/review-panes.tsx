"use client";
import clsx from "clsx";
import { Download } from "lucide-react";
import { Tabs } from "radix-ui";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import { Rows } from "@/components/diff/rows";
import { LazyGraph } from "@/components/graph/lazy-graph";
import { SourceBrowser } from "@/components/source/source-browser";
import { buttonStyle } from "@/components/ui/button-style";
import { EmptyState } from "@/components/ui/empty-state";
import { useUrlState } from "@/components/ui/use-url-state";
import type { DiffRow } from "@/lib/review/diff";
import type { Review } from "@/lib/review/review";
import { allows, type Role } from "@/lib/server/access/permissions";
import type { RunDetails } from "@/lib/server/runs/details";
import type { RunEvent } from "@/lib/server/runs/events";
import type { UploadView } from "@/lib/server/uploads/uploads";
import { ChangesTab } from "./changes-tab";
import { CommentsTab } from "./comments-tab";
import { LogTab } from "./log-tab";
import { progressOf } from "./progress";
import { VariablesTab } from "./variables-tab";

type Props = Readonly<{
  run: RunDetails;
  role: Role;
  review: Review;
  upload: UploadView;
  events: readonly RunEvent[];
  /** As applied. */ outputs?: readonly DiffRow[];
}>;

const TABS = ["Changes", "Graph", "Source", "Variables", "Outputs", "Log", "Comments"];

/** The graph and the tabs beside it, which share one selection: the address of a block or of one instance. */
export function ReviewPanes({ run, role, review: loaded, upload, events, outputs }: Props): ReactNode {
  // A plan never changes, and keeping the first copy spares the graph a new layout each time the page's data is loaded.
  const [review] = useState(loaded);
  const [selection, select] = useUrlState("select");
  const [tab, setTab] = useUrlState("tab", "changes");
  const progress = useMemo(() => progressOf(review.changes, events), [review, events]);
  const everyChange = useMemo(() => [...review.changes, ...review.outputs], [review]);

  const selectedBlock = everyChange.find(({ key }) => key === selection)?.block ?? selection;
  const showSource = useCallback(
    (address: string) => {
      select(address);
      setTab("source");
    },
    [select, setTab],
  );
  const selectNode = (id: string): void => {
    select(id);
    if (tab === "graph" || tab === "source" || !id) return;
    setTab(id.startsWith("var.") ? "variables" : id.startsWith("local.") ? "source" : "changes");
  };
  const outputRows = outputs ?? review.outputs.flatMap(({ rows }) => rows);
  const download = (what: string, label: string): ReactNode => (
    <a href={`/api/v1/runs/${run.id}/${what}`} className={buttonStyle()}>
      <Download aria-label="Download" /> {label}
    </a>
  );
  const comments = events.flatMap((event) => (event.kind === "comment" ? [event] : []));
  const panel = "min-h-0 flex-1 overflow-y-auto bg-surface -outline-offset-2";

  return (
    <Tabs.Root
      value={tab}
      onValueChange={setTab}
      className="grid min-h-96 flex-1 grid-cols-1 grid-rows-[auto_minmax(0,1fr)] lg:min-h-0 lg:grid-cols-2"
    >
      <Tabs.List aria-label="Review" className="flex overflow-x-auto border-b bg-surface px-1.5 pb-px lg:col-start-2">
        {TABS.map((name) => (
          <Tabs.Trigger
            key={name}
            value={name.toLowerCase()}
            className={clsx("tab max-sm:px-2", name === "Graph" && "lg:hidden")}
          >
            {name} {name === "Comments" && comments.length > 0 && `(${comments.length})`}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content
        value="graph"
        forceMount
        className="max-lg:data-[state=inactive]:hidden lg:col-start-1 lg:row-span-2 lg:row-start-1 lg:border-r"
      >
        <LazyGraph
          nodes={review.graph}
          changes={everyChange}
          progress={progress}
          selected={selectedBlock}
          onSelect={selectNode}
        />
      </Tabs.Content>
      <Tabs.Content
        value="changes"
        forceMount
        className={clsx(panel, tab === "graph" ? "max-lg:hidden" : tab !== "changes" && "hidden")}
      >
        <ChangesTab
          review={review}
          diagnostics={run.diagnostics}
          progress={progress}
          selection={selection}
          onSelect={select}
          onShowSource={showSource}
        />
      </Tabs.Content>
      <Tabs.Content value="source" className={panel}>
        <SourceBrowser
          workspace={run.workspace}
          upload={upload}
          mark={review.graph.find(({ id }) => id === selectedBlock)?.location}
        >
          {allows(role, "run.download") && download("files", "Files")}
          {allows(role, "run.download") && run.editedInBrowser && download("patch", "Edits as a patch")}
        </SourceBrowser>
      </Tabs.Content>
      <Tabs.Content value="variables" className={panel}>
        <VariablesTab variables={run.variables} selection={selection} />
      </Tabs.Content>
      <Tabs.Content value="outputs" className={panel}>
        {outputRows.length > 0 ? (
          <div className="p-4">
            <Rows rows={outputRows} linked={!!outputs} />
          </div>
        ) : (
          <EmptyState title="No outputs">Add an output block to show an address or a name here.</EmptyState>
        )}
      </Tabs.Content>
      <Tabs.Content value="log" className={panel}>
        <LogTab events={events} />
      </Tabs.Content>
      <Tabs.Content value="comments" forceMount className={clsx(panel, tab !== "comments" && "hidden")}>
        <CommentsTab runId={run.id} comments={comments} mayComment={allows(role, "run.comment")} />
      </Tabs.Content>
    </Tabs.Root>
  );
}
