import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { WorkspaceBadge } from "@/components/health/badges";
import { runTitle } from "@/components/run/run-list";
import { StatusBadge } from "@/components/run/status-badge";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { DriftBadge } from "@/components/workspace/drift-badge";
import { groupBy } from "@/lib/collections/maps";
import type { WorkspaceRow } from "@/lib/server/overview/workspaces";

const SETTLED = ["applied", "unchanged", "discarded", "stale", "approved"];

function Row({
  name,
  host,
  resourceCount,
  archived,
  lock,
  drift,
  health,
  live,
  run,
  waiting,
}: WorkspaceRow): ReactNode {
  const others = waiting - (run?.status === "planned" ? 1 : 0);
  return (
    <li className="relative grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1 px-4 py-2 text-sm hover:bg-subtle md:grid-cols-[minmax(0,3fr)_minmax(0,2.5fr)_minmax(0,4fr)_15rem]">
      <div>
        <Link
          href={`/workspaces/${name}`}
          className="block truncate text-base font-semibold after:absolute after:inset-0"
        >
          {name}
        </Link>
        <p className="truncate text-xs text-muted">{`${host ? `host ${host}` : "no host"} · ${plural(resourceCount, "resource")}`}</p>
      </div>
      <div className="flex flex-wrap items-center gap-1 max-md:justify-end">
        <WorkspaceBadge {...health} />
        {/* Health has the later word on whether the host answers. */}
        {drift !== "unreachable" && <DriftBadge status={drift} />}
        {lock && (
          <Badge tone="amber">
            <Lock /> Locked
          </Badge>
        )}
        {archived && <Badge>Archived</Badge>}
      </div>
      {live ? (
        <div className="max-md:col-span-full">
          <p className="truncate">
            {live.commit && <span className="mr-2 font-mono text-xs">{live.commit.slice(0, 7)}</span>}
            {runTitle(live) || `Run ${live.number}`}
          </p>
          <p className="text-xs text-muted">
            <Time label={`run ${live.number}, applied`} at={live.at} />
          </p>
        </div>
      ) : (
        <p className="text-muted max-md:col-span-full">Nothing applied yet</p>
      )}
      {run && !SETTLED.includes(run.status) && (
        <Link
          href={`/runs/${run.id}`}
          className="relative flex flex-wrap items-center gap-x-2 py-1 hover:underline max-md:col-span-full max-md:justify-self-start md:justify-end md:justify-self-end"
        >
          {`Run ${run.number} `}
          <StatusBadge run={run} waitsFor={run.waitsFor} />
          {others > 0 && (
            <span className="text-right text-xs text-muted md:basis-full">{` and ${others} more waiting`}</span>
          )}
        </Link>
      )}
    </li>
  );
}

/** The rows come in order, so each group is one stretch of them. */
export function WorkspaceList({ rows }: Readonly<{ rows: readonly WorkspaceRow[] }>): ReactNode {
  const groups = groupBy(rows, ({ archived, project }) => (archived ? true : project));
  return Array.from(groups, ([group, members]) => {
    const title = group === true ? "Archived" : (group ?? (groups.size > 1 ? "No project" : undefined));
    return (
      <section key={JSON.stringify(group)} className="card overflow-hidden">
        {title && (
          <h2 className="border-b bg-subtle px-4 py-1.5 text-sm font-semibold wrap-anywhere">
            {typeof group === "string" ? (
              <Link href={`/projects/${members[0].projectId}`} className="link">
                {title}
              </Link>
            ) : (
              title
            )}
          </h2>
        )}
        <ul aria-label={title ?? "Workspaces"} className="divide-y">
          {members.map((row) => (
            <Row key={row.name} {...row} />
          ))}
        </ul>
      </section>
    );
  });
}
