import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { SearchParams } from "@/app/params";
import { KeepLive } from "@/components/live/keep-live";
import { RunList } from "@/components/run/run-list";
import { EmptyState } from "@/components/ui/empty-state";
import { ButtonLink } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { placeSchema, runsWaitingFor } from "@/lib/server/gate/waiting";
import { changeVersion } from "@/lib/server/health/change-version";
import { listNamedReads } from "@/lib/server/outputs/run-outputs";

export const metadata: Metadata = { title: "Approvals" };

export default async function ApprovalsPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const version = await changeVersion(grant);
  const after = placeSchema.parse((await searchParams).after);
  const { runs, waits, next } = await runsWaitingFor(grant, after);
  return (
    <Page title="Approvals" description="The plans that wait for you, oldest first.">
      <KeepLive version={version} />
      {runs.length > 0 ? (
        <div className="card overflow-hidden">
          <RunList runs={runs} waits={waits} reads={await listNamedReads(grant.actor, runs)} withWorkspace />
        </div>
      ) : next ? (
        <EmptyState title="These plans wait for others">Newer ones may wait for you.</EmptyState>
      ) : (
        <EmptyState title={after ? "Nothing more waits for you" : "Nothing waits for you"}>
          A plan appears here when your approval would count, and stays until it is applied.
        </EmptyState>
      )}
      {(after || next) && (
        <nav aria-label="Pages" className="flex justify-center gap-2">
          {after && <ButtonLink href="/approvals">Oldest</ButtonLink>}
          {next && <ButtonLink href={`/approvals?after=${next}`}>Newer</ButtonLink>}
        </nav>
      )}
    </Page>
  );
}
