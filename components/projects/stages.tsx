import type { ReactNode } from "react";
import { WorkspaceBadge } from "@/components/health/badges";
import { LinkToRun } from "@/components/run/run-link";
import { runTitle } from "@/components/run/run-list";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import type { Column } from "@/lib/server/projects/comparison";
import { PromoteDialog } from "./promote-dialog";

/** A card for each workspace, in the order of promotion. */
export function Stages({ columns }: Readonly<{ columns: readonly Column[] }>): ReactNode {
  return (
    <ol aria-label="Workspaces" className="grid grid-cols-[repeat(auto-fit,minmax(min(16rem,100%),1fr))] gap-3">
      {columns.map((column) => {
        const { name, health, live, promotion } = column;
        return (
          <li key={name} aria-label={name} className="card flex min-w-0 flex-col gap-2 px-4 py-3 text-sm">
            <div className="flex items-center justify-between gap-2">
              <Link href={`/workspaces/${name}`} className="truncate text-base font-semibold hover:underline">
                {name}
              </Link>
              <WorkspaceBadge {...health} />
            </div>
            {live ? (
              <div>
                <p className="truncate">
                  {live.commit && <span className="mr-2 font-mono text-xs">{live.commit.slice(0, 7)}</span>}
                  {runTitle(live)}
                </p>
                <p className="text-muted">
                  <LinkToRun run={live} />, <Time label="applied" at={live.at} />
                </p>
              </div>
            ) : (
              <p className="text-muted">Nothing applied yet</p>
            )}
            {promotion && (
              <p>
                A promotion is under way in <LinkToRun run={promotion} />.
              </p>
            )}
            <div className="mt-auto flex wrap-anywhere *:max-w-full empty:hidden">
              <PromoteDialog {...column} />
            </div>
          </li>
        );
      })}
    </ol>
  );
}
