import type { ReactNode } from "react";
import { PROBLEM_LOOKS } from "@/components/health/badges";
import { ContainerTable } from "@/components/health/container-table";
import { EmptyState } from "@/components/ui/empty-state";
import { SearchInput, Select } from "@/components/ui/fields";
import { ButtonLink } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import type { ContainerHealth } from "@/lib/server/health/health";
import { type ContainerQuery, selectContainers } from "@/lib/server/overview/containers";
import { type Page, takePage } from "@/lib/server/paging";
import { FilterBar } from "./filter-bar";

const HEALTH_OPTIONS = [
  ["", "Any health"],
  ["problem", "Any problem"],
  ...Object.entries(PROBLEM_LOOKS).map(([problem, { label }]) => [problem, label] as const),
  ["stale", "Stale"],
  ["well", "No problem"],
] as const;

type Props = Readonly<{ containers: readonly ContainerHealth[]; query: ContainerQuery; page: Page }>;

/** What runs in every workspace. */
export function Everywhere({ containers, query, page }: Props): ReactNode {
  if (containers.length === 0)
    return (
      <EmptyState title="No containers yet" action={<ButtonLink href="/">Choose a workspace</ButtonLink>}>
        Apply a run, and its containers are listed here with their health.
      </EmptyState>
    );
  const found = selectContainers(containers, query);
  const { rows, hasMore } = takePage(found, page);
  const choices = (key: "host" | "workspace"): string[] =>
    [...new Set([...containers, query].flatMap((one) => one[key] || []))].sort();
  const [count, total] = [found, containers].map(({ length }) => length.toLocaleString("en"));
  return (
    <>
      <Section
        title="Containers"
        actions={<span className="text-sm text-muted">{count === total ? total : `${count} of ${total}`}</span>}
      >
        <div className="border-b px-4 py-2.5">
          <FilterBar label="Filter the containers">
            <Select name="health" aria-label="Health" options={HEALTH_OPTIONS} defaultValue={query.health} />
            <Select
              name="workspace"
              aria-label="Workspace"
              options={[["", "Any workspace"], ...choices("workspace")]}
              defaultValue={query.workspace}
            />
            <Select
              name="host"
              aria-label="Host"
              options={[["", "Any host"], ...choices("host")]}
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
