"use client";
import { LoaderCircle } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Diagnostics } from "@/components/source/diagnostics";
import { buttonStyle } from "@/components/ui/button-style";
import type { DiffRow } from "@/lib/review/diff";
import type { Review } from "@/lib/review/review";
import { allows, type Role } from "@/lib/server/access/permissions";
import type { RunDetails } from "@/lib/server/runs/details";
import type { RunEvent } from "@/lib/server/runs/events";
import type { UploadView } from "@/lib/server/uploads/uploads";
import { ActionBar } from "./action-bar";
import { LogTab } from "./log-tab";
import { ReviewPanes } from "./review-panes";
import { RunHeader } from "./run-header";
import { RunNotices } from "./run-notices";
import { useLiveEvents } from "./use-live-events";

type Props = Readonly<{
  run: RunDetails;
  review?: Review;
  upload: UploadView;
  events: readonly RunEvent[];
  outputs?: readonly DiffRow[];
  role: Role;
  userId: string;
}>;

function WithoutPlan({ run, role, events }: Pick<Props, "run" | "role" | "events">): ReactNode {
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto grid max-w-3xl grid-cols-1 gap-4 p-4 sm:py-8">
        {(run.status === "queued" || run.status === "planning") && (
          <p className="flex items-center gap-2 text-muted">
            <LoaderCircle className="animate-spin" />
            {run.status === "queued" ? "Waiting for a worker…" : "Comparing the configuration with what runs…"}
          </p>
        )}
        <Diagnostics diagnostics={run.diagnostics} />
        {run.status === "failed" && allows(role, "workspace.plan") && (
          <Link
            href={`/workspaces/${run.workspace}/new?from=${run.id}`}
            className={`${buttonStyle("primary")} justify-self-start`}
          >
            Fix it in the editor
          </Link>
        )}
        <div className="card">
          <LogTab events={events} />
        </div>
      </div>
    </div>
  );
}

export function RunView({ run, review, upload, events: loaded, outputs, role, userId }: Props): ReactNode {
  const events = useLiveEvents(run.id, loaded);
  return (
    <div className="flex flex-1 flex-col lg:min-h-0 lg:basis-0">
      <RunHeader run={run} />
      <RunNotices {...{ run, role, events, outputs }} />
      {review ? (
        <ReviewPanes {...{ run, role, review, upload, events, outputs }} />
      ) : (
        <WithoutPlan {...{ run, role, events }} />
      )}
      <ActionBar {...{ run, role, userId }} />
    </div>
  );
}
