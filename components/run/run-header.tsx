import { FileInput, Pencil } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Counts } from "@/components/diff/kinds";
import { Badge } from "@/components/ui/badge";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import type { RunDetails } from "@/lib/server/runs/details";
import { runKinds } from "@/lib/server/runs/kinds";
import { LinkToRun } from "./run-link";
import { runTitle } from "./run-list";
import type { RunPage } from "./run-page";
import { StatusBadge } from "./status-badge";

function hostNames({ hosts }: RunDetails): string {
  const names = hosts.map(({ name, since }) => (since ? `${name} (since ${since})` : name));
  return `${hosts.length === 1 ? "host" : "hosts"} ${names.join(", ")}`;
}

export function RunHeader({ run, lineage }: RunPage): ReactNode {
  const stopping = run.status === "planned" && !run.outlook ? run.summary?.stoppedContainers : 0;
  return (
    <header className="grid grid-cols-1 gap-1 border-b bg-surface px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <h1 className="min-w-0 flex-1 basis-64 text-lg wrap-anywhere">
          <Link
            href={`/workspaces/${run.workspace}`}
            className="text-muted underline decoration-edge/40 underline-offset-4 hover:text-ink"
          >
            {run.workspace}
          </Link>
          <span className="text-muted"> › </span>
          <span className="mr-2 font-semibold">Run {run.number}</span> {runTitle(run)}
        </h1>
        {!runKinds[run.kind].appliedHere && (
          <Badge>
            <FileInput />
            Imported: applied elsewhere, not verified
          </Badge>
        )}
        {run.editedInBrowser && (
          <Badge>
            <Pencil />
            Edited in the browser
          </Badge>
        )}
        <span role="status" className="flex">
          <StatusBadge run={run} waitsFor={run.waitsFor} />
        </span>
      </div>
      <div className="flex flex-wrap items-center gap-x-3 text-sm">
        <p className="mr-auto min-w-0 wrap-anywhere text-muted">
          {run.createdBy} · <Time at={run.createdAt} />
          {run.importedFrom && ` · ${run.importedFrom}`}
          {run.hosts.length > 0 && ` · ${hostNames(run)}`}
          {run.commit && (
            <>
              {" · commit "}
              <span className="font-mono">{run.commit.slice(0, 7)}</span>
            </>
          )}
          {lineage.replaces && (
            <>
              {" · replaces "}
              <LinkToRun run={lineage.replaces} />
            </>
          )}
          {run.digest && (
            <>
              {" · plan "}
              <span className="font-mono" title={run.digest}>
                {run.digest.slice(0, 7)}
              </span>
            </>
          )}
        </p>
        {run.summary && <Counts counts={run.summary.kinds} />}
        {!!stopping && <span className="text-muted">{plural(stopping, "container")} will stop</span>}
      </div>
    </header>
  );
}
