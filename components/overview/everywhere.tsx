import type { ReactNode } from "react";
import { ChoiceSelect } from "@/components/choices/choice-select";
import { PROBLEM_LOOKS } from "@/components/health/badges";
import { ContainerTable } from "@/components/health/container-table";
import { EmptyState } from "@/components/ui/empty-state";
import { SearchInput, Select } from "@/components/ui/fields";
import { ButtonLink } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import type { ContainerQuery } from "@/lib/server/overview/containers";
import type { Everywhere as Found } from "@/lib/server/overview/everywhere";
import type { Page } from "@/lib/server/paging";
import { FilterBar } from "./filter-bar";

const HEALTH_OPTIONS = [
  ["", "Any health"],
  ["problem", "Any problem"],
  ...Object.entries(PROBLEM_LOOKS).map(([problem, { label }]) => [problem, label] as const),
  ["stale", "Stale"],
  ["well", "No problem"],
] as const;

type Props = Found & Readonly<{ query: ContainerQuery; page: Page }>;

/** What runs in every workspace. */
export function Everywhere({ rows, hasMore, hosts, query, page, ...counts }: Props): ReactNode {
  if (counts.total === 0)
    return (
      <EmptyState title="No containers yet" action={<ButtonLink href="/">Choose a workspace</ButtonLink>}>
        Apply a run, and its containers are listed here with their health.
      </EmptyState>
    );
  const [count, total] = [counts.count, counts.total].map((number) => number.toLocaleString("en"));
  return (
    <>
      <Section
        title="Containers"
        actions={<span className="text-sm text-muted">{count === total ? total : `${count} of ${total}`}</span>}
      >
        <div className="border-b px-4 py-2.5">
          <FilterBar label="Filter the containers">
            <Select name="health" aria-label="Health" options={HEALTH_OPTIONS} defaultValue={query.health} />
            <ChoiceSelect
              name="workspace"
              label="Workspace"
              hasNoRoom
              query={{ of: "workspaces" }}
              by="name"
              first={["", "Any workspace"]}
              chosen={query.workspace ? [query.workspace, query.workspace] : undefined}
            />
            <Select
              name="host"
              aria-label="Host"
              options={[["", "Any host"], ...new Set(hosts.concat(query.host || []))]}
              defaultValue={query.host}
            />
            <SearchInput name="image" label="Filter by image" defaultValue={query.image} />
          </FilterBar>
        </div>
        {rows.length > 0 ? (
          <ContainerTable containers={rows} query={query} places={["workspace", "host"]} />
        ) : (
          <EmptyState title="No container matches" action={<ButtonLink href="/resources">Show all</ButtonLink>}>
            Loosen a filter, or search for any other resource above.
          </EmptyState>
        )}
      </Section>
      <Pager {...{ page, hasMore, query }} isTimeless />
    </>
  );
}
