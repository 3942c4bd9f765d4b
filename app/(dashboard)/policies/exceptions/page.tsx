import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type SearchParams } from "@/app/params";
import { ExceptionRow } from "@/components/policies/rows";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { allows } from "@/lib/server/access/permissions";
import { listExceptions } from "@/lib/server/policies/exceptions";

export const metadata: Metadata = { title: "Exceptions" };

export default async function ExceptionsPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const page = await pageParam(searchParams);
  const { rows, hasMore } = await listExceptions(grant, page);
  return (
    <>
      <Section title="Exceptions in force" description="The audit log has those that have ended.">
        {rows.length === 0 && (
          <EmptyState title="No exceptions">An admin can make one on the page of a run that a rule blocks.</EmptyState>
        )}
        <ul className="divide-y">
          {rows.map((exception) => (
            <ExceptionRow key={exception.id} exception={exception} mayExcept={allows(grant.role, "workspace.except")} />
          ))}
        </ul>
      </Section>
      <Pager page={page} hasMore={hasMore} />
    </>
  );
}
