import type { ReactNode } from "react";
import { runTitle } from "@/components/run/run-list";
import { StatusBadge } from "@/components/run/status-badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import type { VersionListing } from "@/lib/server/history/versions";
import { resourcesHref } from "./links";

/** Which run wrote a version, when, for whom, and with whose approval. */
export function VersionLine({ version: { serial, createdAt, run } }: Readonly<{ version: VersionListing }>): ReactNode {
  return (
    <div className="min-w-0 flex-1 basis-64">
      <div className="flex flex-wrap items-center gap-x-2">
        <Link href={resourcesHref(run.workspace, { serial })} className="py-0.5 font-semibold hover:underline">
          Version {serial}
        </Link>
        <Link href={`/runs/${run.id}`} className="link py-0.5">
          Run {run.number}
        </Link>
        <span className="min-w-0 wrap-anywhere">{runTitle(run)}</span>
        {run.status !== "applied" && <StatusBadge run={run} />}
      </div>
      <p className="text-sm wrap-anywhere text-muted">
        <Time at={createdAt} /> · by {run.createdBy} · approved by {run.approvedBy.join(", ")}
        {run.commit && <span className="font-mono"> · {run.commit.slice(0, 7)}</span>}
      </p>
    </div>
  );
}
