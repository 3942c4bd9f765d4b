import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type SearchParams } from "@/app/params";
import { HostStatus } from "@/components/hosts/host-status";
import { KeepLive } from "@/components/live/keep-live";
import { EmptyState } from "@/components/ui/empty-state";
import { ButtonLink } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { allows } from "@/lib/server/access/permissions";
import { changeVersion } from "@/lib/server/health/change-version";
import { hostRows } from "@/lib/server/overview/hosts";

export const metadata: Metadata = { title: "Hosts" };

export default async function HostsPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const version = await changeVersion(grant);
  const page = await pageParam(searchParams);
  const { rows, hasMore } = await hostRows(grant, page);
  const isAdmin = allows(grant.role, "server.settings");
  return (
    <Page title="Hosts" actions={isAdmin && <ButtonLink href="/settings/hosts">Add or edit hosts</ButtonLink>}>
      <KeepLive version={version} />
      {rows.map((host) => (
        <HostStatus key={host.id} {...host} />
      ))}
      {rows.length === 0 && (
        <EmptyState title="No hosts">
          {isAdmin
            ? "Add a Docker host, and plans can be applied."
            : "The hosts of your workspaces are listed here. Ask an admin to add one."}
        </EmptyState>
      )}
      <Pager page={page} hasMore={hasMore} isTimeless />
    </Page>
  );
}
