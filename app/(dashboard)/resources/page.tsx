import type { Metadata } from "next";
import Form from "next/form";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type SearchParams, textParams } from "@/app/params";
import { KeepLive } from "@/components/live/keep-live";
import { Everywhere } from "@/components/overview/everywhere";
import { hitHref, HitSummary, SEARCH_HINT } from "@/components/search/hit";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { SearchInput } from "@/components/ui/fields";
import { ButtonLink, Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { changeVersion } from "@/lib/server/health/change-version";
import { containerQuerySchema } from "@/lib/server/overview/containers";
import { listEverywhere } from "@/lib/server/overview/everywhere";
import { type Found, search } from "@/lib/server/search/search";

export const metadata: Metadata = { title: "Resources" };

function Results({ hits, hasMore }: Found): ReactNode {
  const back = <ButtonLink href="/resources">Show what runs</ButtonLink>;
  if (hits.length === 0)
    return (
      <EmptyState title="Nothing matches" action={back}>
        Try fewer words, such as nginx:1.27 or 8080. Secrets are not searched.
      </EmptyState>
    );
  return (
    <>
      <ul aria-label="Results" className="card divide-y overflow-hidden">
        {hits.map((hit) => (
          <li key={hitHref(hit)}>
            <Link href={hitHref(hit)} className="block px-4 py-2.5 -outline-offset-2 hover:bg-subtle">
              <HitSummary hit={hit} />
            </Link>
          </li>
        ))}
      </ul>
      {hasMore && (
        <p className="text-center text-muted">These are the first {hits.length}. Add a word to narrow them down.</p>
      )}
      <div className="justify-self-center">{back}</div>
    </>
  );
}

export default async function ResourcesPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const { q = "", ...rest } = await textParams(searchParams);
  const [query, page] = [containerQuerySchema.parse(rest), await pageParam(searchParams)];
  const version = await changeVersion(grant);
  return (
    <Page
      title="Resources"
      description="What runs in every workspace that you may see. Search finds any resource, destroyed ones too."
    >
      <KeepLive version={version} />
      <Form key={q} action="" role="search" aria-label="Search every resource" className="flex items-center gap-2">
        <SearchInput name="q" label={SEARCH_HINT} defaultValue={q} maxLength={2000} />
        <Button type="submit">Find</Button>
      </Form>
      {q ? (
        <Results {...await search(grant, q)} />
      ) : (
        <Everywhere {...await listEverywhere(grant, query, page)} query={query} page={page} />
      )}
    </Page>
  );
}
