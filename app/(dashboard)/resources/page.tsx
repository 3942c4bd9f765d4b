import type { Metadata } from "next";
import Form from "next/form";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { type SearchParams, textParams } from "@/app/params";
import { KeepLive } from "@/components/live/keep-live";
import { hitHref, HitSummary, SEARCH_HINT } from "@/components/search/hit";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { SearchInput } from "@/components/ui/fields";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { changeVersion } from "@/lib/server/health/change-version";
import { search } from "@/lib/server/search/search";

export const metadata: Metadata = { title: "Resources" };

export default async function SearchPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const { q = "" } = await textParams(searchParams);
  const version = await changeVersion(grant);
  const { hits, hasMore } = await search(grant, q);
  return (
    <Page title="Resources" description="In every workspace that you may see, destroyed ones included.">
      <KeepLive version={version} />
      <Form key={q} action="" role="search" className="flex items-center gap-2">
        <SearchInput name="q" label={SEARCH_HINT} defaultValue={q} maxLength={2000} />
        <Button type="submit">Find</Button>
      </Form>
      {hits.length > 0 ? (
        <ul aria-label="Results" className="card divide-y overflow-hidden">
          {hits.map((hit) => (
            <li key={hitHref(hit)}>
              <Link href={hitHref(hit)} className="block px-4 py-2.5 -outline-offset-2 hover:bg-subtle">
                <HitSummary hit={hit} />
              </Link>
            </li>
          ))}
        </ul>
      ) : q ? (
        <EmptyState title="Nothing matches">
          Try fewer words, such as nginx:1.27 or 8080. Secrets are not searched.
        </EmptyState>
      ) : (
        <EmptyState title="No resources yet">What an apply creates can be found here.</EmptyState>
      )}
      {hasMore && (
        <p className="text-center text-muted">These are the first {hits.length}. Add a word to narrow them down.</p>
      )}
    </Page>
  );
}
