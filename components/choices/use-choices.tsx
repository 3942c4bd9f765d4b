import { type ReactNode, useState } from "react";
import useSWR from "swr";
import { fetchJson } from "@/components/hooks/requests";
import { FieldError, SearchInput } from "@/components/ui/fields";
import type { Choice, ChoiceQuery, Choices } from "@/lib/server/workspaces/choices";

const FINDS = { workspaces: "Find a workspace", projects: "Find a project", scopes: "Find a project or workspace" };

/** `rows` is undefined until they have loaded. `finder` is a search field, if there are more of them than come at once. */
export function useChoices(query: ChoiceQuery): Readonly<{ rows?: readonly Choice[]; finder: ReactNode }> {
  const [typed, setTyped] = useState<string>();
  const given = Object.entries({ ...query, q: typed ?? query.q }).flatMap(([name, value]) =>
    value ? [[name, value]] : [],
  );
  const { data, error } = useSWR<Choices, Error>(`/api/choices?${new URLSearchParams(given)}`, fetchJson, {
    keepPreviousData: true,
    dedupingInterval: 0,
  });
  const finder = (data?.hasMore || typed !== undefined || error) && (
    <>
      <SearchInput
        label={FINDS[query.of ?? "workspaces"]}
        maxLength={200}
        // The form around it must take typing here neither for an edit nor for being sent.
        onChange={(event) => (event.stopPropagation(), setTyped(event.target.value))}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      {error && <FieldError>{error.message}</FieldError>}
    </>
  );
  return { rows: data?.rows, finder };
}
