"use client";
import clsx from "clsx";
import { ChevronDown, FileInput, Pencil } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { Counts } from "@/components/diff/kinds";
import { CommitLine } from "@/components/git/commit-line";
import { FetchedModules } from "@/components/modules/fetched-modules";
import { Badge } from "@/components/ui/badge";
import { iconButtonStyle } from "@/components/ui/menu";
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

/** Where the run comes from and what it touches. What tells runs apart comes first, since a phone shows one line. */
function Facts({ run, lineage, promotedFrom, files: { root } }: RunPage): ReactNode {
  return (
    <>
      {promotedFrom && (
        <>
          promoted from{" "}
          {promotedFrom.run ? (
            <>
              <LinkToRun run={promotedFrom.run} /> in {promotedFrom.workspace}
            </>
          ) : (
            "the previous workspace"
          )}
          {" · "}
        </>
      )}
      {root !== "." && (
        <>
          folder <span className="font-mono text-ink">{root}</span>
          {" · "}
        </>
      )}
      <CommitLine commit={run.commit} git={lineage.git} />
      {run.hosts.length > 0 && `${hostNames(run)} · `}
      {run.createdBy} · <Time at={run.createdAt} />
      {run.importedFrom && ` · ${run.importedFrom}`}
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
    </>
  );
}

/** On a phone, the title and the facts are cut short until they are opened. */
export function RunHeader(page: RunPage): ReactNode {
  const { run } = page;
  const [isOpen, setIsOpen] = useState(false);
  return (
    <header className="grid grid-cols-1 gap-0.5 border-b bg-surface px-4 py-2">
      <div className="flex items-start gap-x-3">
        <h1 className={clsx("min-w-0 flex-1 wrap-anywhere sm:text-lg", !isOpen && "max-sm:line-clamp-2")}>
          <Link
            href={`/workspaces/${run.workspace}`}
            className="text-muted underline decoration-edge/40 underline-offset-4 hover:text-ink"
          >
            {run.workspace}
          </Link>
          <span className="text-muted"> › </span>
          <span className="mr-2 font-semibold">Run {run.number}</span> {runTitle(run)}
        </h1>
        <span role="status" className="flex sm:mt-1">
          <StatusBadge run={run} waitsFor={run.waitsFor} />
        </span>
      </div>
      <div className="flex items-start text-sm">
        <div className={clsx("flex min-h-7 min-w-0 flex-1 items-center gap-x-3 sm:flex-wrap", isOpen && "flex-wrap")}>
          {!runKinds[run.kind].appliedHere && (
            <Badge>
              <FileInput />
              {run.status === "approved" ? "Imported: applied elsewhere, not verified" : "Imported plan"}
            </Badge>
          )}
          {run.editedInBrowser && (
            <Badge>
              <Pencil />
              Edited in the browser
            </Badge>
          )}
          <p className={clsx("mr-auto min-w-0 wrap-anywhere text-muted", !isOpen && "max-sm:truncate")}>
            <Facts {...page} />
          </p>
          {run.summary && (
            <span className={clsx(!isOpen && "max-sm:hidden")}>
              <Counts counts={run.summary.kinds} />
            </span>
          )}
        </div>
        <button
          type="button"
          aria-label="Details of the run"
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
          className={clsx(iconButtonStyle, "-mr-1.5 sm:hidden")}
        >
          <ChevronDown className={clsx(isOpen && "rotate-180")} />
        </button>
      </div>
      <FetchedModules run={run} />
    </header>
  );
}
