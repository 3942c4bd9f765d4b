import type { ReactNode } from "react";
import { revertAction } from "@/app/actions/history";
import { RevertOffer } from "@/components/snapshots/revert-offer";
import { buttonStyle } from "@/components/ui/button-style";
import { Notice } from "@/components/ui/notice";
import type { Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import type { VersionListing } from "@/lib/server/history/versions";
import { RunDialog } from "./run-starters";

export const mayPlanIn = ({ role, workspace }: Grant<"workspace.read">): boolean =>
  allows(role, "workspace.plan") && !workspace.archived;

export function VersionActions({
  grant,
  version: { serial, run },
}: Readonly<{ grant: Grant<"workspace.read">; version: VersionListing }>): ReactNode {
  const { name: workspace, serial: current } = grant.workspace;
  const isNarrow = run.options.targets.length + run.options.excludes.length > 0;
  const wasPartial = !run.undone && (run.status !== "applied" || isNarrow);
  const source = run.undone ? `that run ${run.number} went back to,` : `of run ${run.number}`;
  return (
    <>
      {mayPlanIn(grant) && serial !== current && (
        <RunDialog
          opener="Revert…"
          title={`Revert to the version of run ${run.number}`}
          description={`This plans the files and variables ${source} with today’s secrets, and reverses the moves made since. Like any run, it must be approved first.`}
          action={revertAction}
          input={{ workspace, serial }}
          submit="Plan the revert"
        >
          <RevertOffer {...{ grant, serial }} />
          {wasPartial && (
            <Notice tone="amber">
              Run {run.number} applied only part of its files, so the result may differ from this version.
            </Notice>
          )}
        </RunDialog>
      )}
      {allows(grant.role, "workspace.download-state") && (
        <a href={`/api/v1/workspaces/${workspace}/states/${serial}`} className={buttonStyle()}>
          Download
        </a>
      )}
    </>
  );
}
