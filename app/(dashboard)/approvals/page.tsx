import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { KeepLive } from "@/components/live/keep-live";
import { RunList } from "@/components/run/run-list";
import { EmptyState } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { listWaits, runsWaitingFor } from "@/lib/server/gate/waiting";
import { changeVersion } from "@/lib/server/health/change-version";
import { listNamedReads } from "@/lib/server/outputs/run-outputs";

export const metadata: Metadata = { title: "Approvals" };

export default async function ApprovalsPage(): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const version = await changeVersion(grant);
  const runs = await runsWaitingFor(grant);
  return (
    <Page title="Approvals" description="The plans that wait for you, oldest first.">
      <KeepLive version={version} />
      {runs.length > 0 ? (
        <div className="card overflow-hidden">
          <RunList
            runs={runs}
            waits={await listWaits(grant)}
            reads={await listNamedReads(grant.actor, runs)}
            withWorkspace
          />
        </div>
      ) : (
        <EmptyState title="Nothing waits for you">
          A plan appears here when your approval would count, and stays until it is applied.
        </EmptyState>
      )}
    </Page>
  );
}
