"use client";
import clsx from "clsx";
import type { ReactNode } from "react";
import { WithIds } from "@/components/diff/ids";
import { Clock } from "@/components/ui/time";
import { VirtualList } from "@/components/ui/virtual-list";
import type { RunEvent } from "@/lib/server/runs/events";
import { nameState, type RunState } from "@/lib/server/runs/state-names";

const STEP_WORDS = {
  create: ["creating", "created"],
  update: ["updating", "updated"],
  delete: ["destroying", "destroyed"],
  read: ["reading", "read"],
  refresh: ["refreshing", "refreshed"],
  import: ["importing", "imported"],
  "set-aside": ["setting the old one aside", "old one set aside"],
  remove: ["removing", "removed"],
  restore: ["restoring", "restored"],
  open: ["opening", "opened"],
  renew: ["renewing", "renewed"],
  close: ["closing", "closed"],
} as const;

const REVIEW_WORDS = {
  approved: "Approved",
  withdrew: "Approval withdrawn",
  "requested-changes": "Changes requested",
  lifted: "Request for changes lifted",
  dismissed: "Request for changes dismissed",
} as const;

const STAGE_WORDS = {
  prepare: "Preparing. Nothing that runs is touched yet.",
  change: "Making the changes.",
  watch: "Watching the new containers.",
  finish: "Deleting the old objects.",
  undo: "Undoing the run.",
} as const;

function describe(event: RunEvent, run: RunState): string {
  if (event.kind === "stage") return STAGE_WORDS[event.stage];
  if (event.kind === "condition") return `${event.address}: ${event.verdict === "well" ? "well" : event.status}`;
  if (event.kind === "decision") return `${event.by} chose to ${event.decision} the release now.`;
  if (event.kind === "progress") return [event.address, event.message, event.log].filter(Boolean).join(": ");
  if (event.kind === "purge") return `Files and values purged by ${event.by}.`;
  if (event.kind === "note" || event.kind === "comment") return `${event.by}: ${event.note}`;
  if (event.kind === "step") {
    const [doing, done] = STEP_WORDS[event.action];
    return `${event.address}: ${{ started: `${doing}…`, done, failed: `${doing} failed` }[event.state]}`;
  }
  const what =
    event.kind === "status" ? nameState(event.status === run.status ? run : event).label : REVIEW_WORDS[event.action];
  return `${what}${event.by ? ` by ${event.by}` : ""}. ${event.note ?? ""}`;
}

const keyOf = ({ id }: RunEvent): string => String(id);

export function LogTab({ run, events }: Readonly<{ run: RunState; events: readonly RunEvent[] }>): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 flex-col py-2 text-xs">
      <VirtualList label="Log" items={events} keyOf={keyOf} usualHeight={24}>
        {(event) => (
          <div className="flex gap-3 px-3 leading-6">
            <span className="w-14 shrink-0 font-mono text-muted">
              <Clock at={event.at} />
            </span>
            <span
              className={clsx(
                "min-w-0 leading-6 wrap-anywhere",
                ["step", "progress", "condition"].includes(event.kind) ? "font-mono" : "text-sm font-medium",
                event.kind === "step" && event.state === "failed" && "text-red",
              )}
            >
              <WithIds text={describe(event, run)} />
            </span>
          </div>
        )}
      </VirtualList>
    </div>
  );
}
