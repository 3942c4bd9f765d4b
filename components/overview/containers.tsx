import type { ReactNode } from "react";
import { WorkspaceBadge } from "@/components/health/badges";
import { ContainerTable } from "@/components/health/container-table";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { resourcesHref } from "@/components/workspace/links";
import type { WorkspaceHealth } from "@/lib/server/health/health";
import { type ContainerQuery, selectContainers } from "@/lib/server/overview/containers";
import { type Page, takePage } from "@/lib/server/paging";

type Props = WorkspaceHealth & Readonly<{ workspace: string; query: ContainerQuery; page: Page }>;

/** What runs in one workspace. */
export function Containers({ workspace, status, containers, query, page }: Props): ReactNode {
  if (containers.length === 0)
    return (
      <Section title="Containers">
        <p className="p-4 text-sm text-muted">
          This workspace has no containers. See its other{" "}
          <Link href={resourcesHref(workspace)} className="link">
            resources
          </Link>
          .
        </p>
      </Section>
    );
  const { rows, hasMore } = takePage(selectContainers(containers, query), page);
  const problems = containers.filter(({ problem }) => problem).length;
  const hasSeveralHosts = new Set(containers.map(({ host }) => host)).size > 1;
  return (
    <>
      {status === "unreachable" && (
        <Notice tone="amber">
          Stale rows show how a container last was. Its host does not answer for it, or no worker follows that host: see{" "}
          <Link href="/hosts" className="link">
            Hosts
          </Link>
          .
        </Notice>
      )}
      <Section title="Containers" actions={<WorkspaceBadge {...{ status, problems }} />}>
        <ContainerTable containers={rows} query={query} places={hasSeveralHosts ? ["host"] : []} />
      </Section>
      <Pager {...{ page, hasMore, query }} isTimeless />
    </>
  );
}
