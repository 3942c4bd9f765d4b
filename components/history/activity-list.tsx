import clsx from "clsx";
import type { ReactNode } from "react";
import { VersionActions } from "@/components/workspace/version-actions";
import type { Grant } from "@/lib/server/access/authorize";
import type { ActivityEntry } from "@/lib/server/history/activity";
import { ContainerEntryView } from "./container-entry";
import { RunEntryView } from "./run-entry";

type Props = Readonly<{
  label: string;
  grant: Grant<"workspace.read">;
  entries: readonly ActivityEntry[];
  /** The workspace has no problem now, and nothing of it is stale. */
  isWell: boolean;
  /** The id of the form that compares versions. With it, each version has its checkbox and its buttons. */
  compareForm?: string;
}>;

export function ActivityList({ label, grant, entries, isWell, compareForm }: Props): ReactNode {
  const { name: workspace, serial: currentSerial } = grant.workspace;
  return (
    <ol aria-label={label} className="divide-y">
      {entries.map((entry) => {
        const version = compareForm && entry.kind === "run" && entry.version;
        return (
          <li
            key={entry.id}
            className={clsx(
              "flex gap-2 px-4",
              entry.kind === "run" ? "py-2.5" : "py-1.5",
              compareForm && (version ? "pl-3" : "pl-11"),
            )}
          >
            {version && (
              <label className="grid size-6 shrink-0 place-items-center">
                <input
                  type="checkbox"
                  form={compareForm}
                  name="version"
                  value={version.serial}
                  aria-label={`Compare run ${version.run.number}`}
                  className="size-3.5"
                />
              </label>
            )}
            {entry.kind === "run" ? (
              <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4 gap-y-2">
                <RunEntryView {...{ entry, currentSerial, isWell }} />
                {version && (
                  <div className="flex gap-2 empty:hidden">
                    <VersionActions {...{ grant, version }} />
                  </div>
                )}
              </div>
            ) : (
              <ContainerEntryView {...{ workspace, entry }} />
            )}
          </li>
        );
      })}
    </ol>
  );
}
