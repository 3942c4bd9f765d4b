import type { ReactNode } from "react";
import { authorizeLivePage, authorizePage } from "@/app/access";
import { disconnectGitAction } from "@/app/actions/git";
import type { WorkspaceParams } from "@/app/params";
import { ForgeSection } from "@/components/forges/forge-section";
import { BranchNotices } from "@/components/git/branch-notices";
import { ConnectionForm } from "@/components/git/connection-form";
import { WebhookSection } from "@/components/git/webhook-section";
import { KeepLive } from "@/components/live/keep-live";
import { DangerDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { forgeSettings } from "@/lib/server/forges/links";
import { branchStatus, gitSettings } from "@/lib/server/git/status";

export default async function GitSettingsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const { name: workspace } = await params;
  const grant = await authorizePage("workspace.settings", { workspace });
  const live = await authorizeLivePage({ workspace });
  const [{ version, current }, status] = [await gitSettings(grant), await branchStatus(live.grant)];
  return (
    <>
      <KeepLive version={live.version} />
      {status && <BranchNotices {...{ workspace, status }} mayPlan={!grant.workspace.archived} />}
      <Section
        title="Git"
        description={
          current?.checkedAt ? (
            <Time label="Last checked" at={current.checkedAt} />
          ) : (
            "Each commit that changes this workspace’s files becomes a run, which waits for approval."
          )
        }
        actions={
          current && (
            <DangerDialog
              opener="Disconnect"
              title={`Disconnect ${workspace}`}
              description="Commits make no more runs, and uploads can be applied again. Its runs, state and history stay. If no other workspace uses the repository, its token, deploy key and webhook are forgotten."
              action={disconnectGitAction}
              input={{ workspace }}
              version={version}
              submit="Disconnect workspace"
            />
          )
        }
      >
        <ConnectionForm key={String(!current)} {...{ workspace, version, current }} />
      </Section>
      {current && <ForgeSection workspace={workspace} current={await forgeSettings(grant)} />}
      {current && <WebhookSection {...{ workspace, current }} />}
    </>
  );
}
