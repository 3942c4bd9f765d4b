import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { lockWorkspaceAction, unlockWorkspaceAction } from "@/app/actions/workspaces";
import type { WorkspaceParams } from "@/app/params";
import { RefreshAt } from "@/components/live/refresh-at";
import { RunButtons } from "@/components/overview/run-buttons";
import { FrozenNotice } from "@/components/policies/frozen-notice";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { Input, Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { Link } from "@/components/ui/link";
import { NavTabs } from "@/components/ui/nav-tabs";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { DriftBadge } from "@/components/workspace/drift-badge";
import { allows } from "@/lib/server/access/permissions";
import { describeFrozen } from "@/lib/server/freezes/freezes";
import { partVersion } from "@/lib/server/workspaces/parts";
import { describeWorkspace } from "@/lib/server/workspaces/workspaces";

type Props = Pick<WorkspaceParams, "params">;

const LOCK_HOURS = [
  ["", "When someone unlocks it"],
  [1, "In 1 hour"],
  [4, "In 4 hours"],
  [24, "In 1 day"],
  [72, "In 3 days"],
  [168, "In 1 week"],
] as const;

export const generateMetadata = async ({ params }: Props): Promise<Metadata> => ({ title: (await params).name });

export default async function WorkspaceLayout({
  params,
  children,
}: Props & Readonly<{ children: ReactNode }>): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const { name: workspace, project, host, resourceCount, archived, lock, drift } = await describeWorkspace(grant);
  const base = `/workspaces/${workspace}`;
  const mayPlan = allows(grant.role, "workspace.plan") && !archived;
  const mayLock = allows(grant.role, "workspace.lock");
  const version = partVersion(grant.workspace, "lock");
  return (
    <Page
      title={
        <>
          {workspace} {archived && <Badge>Archived</Badge>} <DriftBadge status={drift} />
        </>
      }
      description={
        <>
          {project && (
            <>
              Project{" "}
              <Link href={`/projects/${grant.workspace.projectId}`} className="link">
                {project}
              </Link>
              {" · "}
            </>
          )}
          {`${host ? `Host ${host}` : "No host"} · ${plural(resourceCount, "resource")}`}
        </>
      }
      actions={
        <div className="flex items-center gap-2">
          {mayLock && !lock && (
            <FormDialog
              opener="Lock"
              title={`Lock ${workspace}`}
              description="No run is applied while it is locked. People can still plan and approve."
              action={lockWorkspaceAction}
              input={{ workspace }}
              version={version}
              submit="Lock workspace"
            >
              <Input name="reason" label="Reason" placeholder="Moving the database" required />
              <Select name="hours" label="Ends" options={LOCK_HOURS} />
            </FormDialog>
          )}
          {mayPlan && <RunButtons workspace={workspace} mayDestroy={resourceCount > 0} />}
        </div>
      }
    >
      {lock && (
        <Notice
          tone="amber"
          action={
            mayLock && (
              <ActionButton action={unlockWorkspaceAction} input={{ workspace, version }}>
                Unlock
              </ActionButton>
            )
          }
        >
          <b className="font-semibold">Locked by {lock.by}:</b> {lock.reason}
          {lock.until && (
            <span className="ml-2 text-muted">
              <Time label="Ends" at={lock.until} />
              <RefreshAt moment={lock.until} />
            </span>
          )}
        </Notice>
      )}
      <FrozenNotice frozen={await describeFrozen(grant)} />
      <NavTabs
        label="Workspace"
        className="-mt-2 border-b"
        tabs={[
          { href: base, label: "Overview" },
          { href: `${base}/resources`, label: "Resources", also: [`${base}/adopt`] },
          { href: `${base}/history`, label: "History", also: [`${base}/history/`] },
          { href: `${base}/drift`, label: "Drift" },
          mayPlan && { href: `${base}/console`, label: "Console" },
          { href: `${base}/variables`, label: "Variables" },
          allows(grant.role, "workspace.settings") && {
            href: `${base}/settings`,
            label: "Settings",
            also: [`${base}/settings/`],
          },
        ]}
      />
      {children}
    </Page>
  );
}
