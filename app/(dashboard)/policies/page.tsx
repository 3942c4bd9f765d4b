import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { addressIn, pageParam, type SearchParams, textParams } from "@/app/params";
import { KeepLive } from "@/components/live/keep-live";
import { BreachRow, RuleFilter } from "@/components/policies/rows";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { plural } from "@/components/ui/plural";
import { allows } from "@/lib/server/access/permissions";
import { changeVersion } from "@/lib/server/health/change-version";
import { listBreaches } from "@/lib/server/policies/breaches";

export const metadata: Metadata = { title: "Policies" };

export default async function BreachesPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const version = await changeVersion(grant);
  const [page, rule] = [await pageParam(searchParams), addressIn((await textParams(searchParams)).rule) || undefined];
  const { rows, hasMore, counts, checked, pending, failures } = await listBreaches(grant, page, rule);
  return (
    <>
      <KeepLive version={version} />
      {pending > 0 && <Notice tone="blue">Checking {plural(pending, "workspace")} again…</Notice>}
      {failures.map(({ workspace, reason }) => (
        <Notice key={workspace} tone="amber">
          <b className="font-semibold">{workspace} could not be checked.</b> {reason}
        </Notice>
      ))}
      <RuleFilter counts={counts} chosen={rule} />
      <Section
        title="What breaks a rule today"
        description="These are applied now. They block no plan until one changes them."
      >
        {rows.length === 0 &&
          (checked > 0 ? (
            <EmptyState title={rule ? "Nothing breaks this rule" : "Nothing breaks a rule"}>
              What is applied is checked after each apply, and whenever the rules change.
            </EmptyState>
          ) : (
            <EmptyState title="No rules">An admin turns rules on under Settings, in Policies.</EmptyState>
          ))}
        <ul className="divide-y">
          {rows.map((breach) => (
            <BreachRow key={breach.id} breach={breach} mayExcept={allows(grant.role, "workspace.except")} />
          ))}
        </ul>
      </Section>
      <Pager page={page} hasMore={hasMore} query={{ rule }} isTimeless />
    </>
  );
}
