import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Counts } from "@/components/diff/kinds";
import { EmergencyBadge } from "@/components/on-call/emergency";
import { WithReads } from "@/components/outputs/across-workspaces";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { isBlock } from "@/lib/review/policies/exceptions";
import type { WaitsFor } from "@/lib/server/gate/gate";
import type { ReadView } from "@/lib/server/outputs/run-outputs";
import type { RunListing } from "@/lib/server/runs/listing";
import { titleOf, toneOf } from "./finding-looks";
import { StatusBadge } from "./status-badge";
import { Summary } from "./summary";

export const runTitle = ({ message, options }: Pick<RunListing, "message" | "options">): string =>
  message.split("\n")[0] || (options.mode === "destroy" ? "Destroy everything" : "");

type Props = Readonly<{
  runs: readonly RunListing[];
  waits: ReadonlyMap<string, WaitsFor | undefined>;
  reads?: ReadonlyMap<string, readonly ReadView[]>;
  withWorkspace?: boolean;
}>;

/** The status already says whether a rule blocks it. */
function WorstFinding({ run }: Readonly<{ run: RunListing }>): ReactNode {
  const worst = run.findings.find((finding) => !isBlock(finding));
  return (
    worst && (
      <Badge tone={toneOf(worst)}>
        <TriangleAlert />
        {titleOf(worst)}
      </Badge>
    )
  );
}

export function RunList({ runs, waits, reads, withWorkspace }: Props): ReactNode {
  return (
    <ul className="divide-y">
      {runs.map((run) => (
        <li key={run.id}>
          <Link
            href={`/runs/${run.id}`}
            className="flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-3 -outline-offset-2 hover:bg-subtle"
          >
            <span className="min-w-0 flex-1 basis-64">
              <span className="block truncate">
                <span className="mr-2 font-semibold">
                  {withWorkspace && `${run.workspace} › `}Run {run.number}
                </span>{" "}
                {runTitle(run)}
              </span>
              <span className="text-sm text-muted">
                {run.createdBy} · <Time at={run.createdAt} />
                {run.importedFrom && ` · imported from ${run.importedFrom}`}
                {run.commit && <span className="font-mono"> · {run.commit.slice(0, 7)}</span>}
              </span>
            </span>
            {run.status === "planned" && <WorstFinding run={run} />}
            <EmergencyBadge run={run} />
            <span className="text-sm">{run.summary && <Counts counts={run.summary.kinds} />}</span>
            <span className="flex justify-end sm:w-40">
              <StatusBadge run={run} waitsFor={waits.get(run.id)} />
            </span>
            {run.status === "planned" && run.summary?.words && (
              <div className="basis-full">
                <WithReads reads={reads?.get(run.id)}>
                  <Summary summary={run.summary.words} withImpact />
                </WithReads>
              </div>
            )}
          </Link>
        </li>
      ))}
    </ul>
  );
}
