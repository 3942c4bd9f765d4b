"use client";
import { Command } from "cmdk";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import useSWR from "swr";
import { fetchJson } from "@/components/hooks/requests";
import { useChangeVersion } from "@/components/live/use-change-version";
import type { Found } from "@/lib/server/search/search";
import { hitHref, HitSummary, SEARCH_HINT } from "./hit";

type Choice = Readonly<{ href: string; content: ReactNode }>;

function choicesOf({ workspaces, hits, hasMore }: Found, query: URLSearchParams): Choice[] {
  const workspace = (name: string): Choice => ({
    href: `/workspaces/${name}`,
    content: (
      <>
        <span className="font-semibold">{name}</span> <span className="text-muted">workspace</span>
      </>
    ),
  });
  return [
    ...workspaces.map(workspace),
    ...hits.map((hit) => ({ href: hitHref(hit), content: <HitSummary hit={hit} /> })),
    ...(hasMore ? [{ href: `/resources?${query}`, content: "There are more. Add a word to narrow them down." }] : []),
  ];
}

export function Finder({ onLeave }: Readonly<{ onLeave(): void }>): ReactNode {
  const router = useRouter();
  const [text, setText] = useState("");
  const [picked, setPicked] = useState("");
  const query = new URLSearchParams({ q: text });
  const { data, error, isLoading, mutate } = useSWR<Found, Error>(`/api/search?${query}`, fetchJson, {
    keepPreviousData: true,
  });
  const version = useChangeVersion();
  useEffect(() => void (version && mutate()), [version, mutate]);
  const choices = data ? choicesOf(data, query) : [];
  function go(href: string): void {
    onLeave();
    router.push(href);
  }
  return (
    <Command
      label="Search every workspace"
      shouldFilter={false}
      vimBindings={false}
      value={choices.some(({ href }) => href === picked) ? picked : choices[0]?.href}
      onValueChange={setPicked}
      // Until the answer comes, the list is that of an earlier query.
      onKeyDown={(event) => event.key === "Enter" && isLoading && (event.preventDefault(), go(`/resources?${query}`))}
    >
      <Command.Input
        value={text}
        onValueChange={setText}
        maxLength={2000}
        placeholder={SEARCH_HINT}
        className="w-full border-b px-4 py-3 outline-none placeholder:text-muted"
      />
      <Command.List label="Results" className="max-h-[60dvh] overflow-y-auto">
        {choices.map(({ href, content }) => (
          <Command.Item
            key={href}
            value={href}
            onSelect={() => go(href)}
            className="cursor-pointer border-l-2 border-transparent px-3.5 py-2 text-sm aria-selected:border-accent aria-selected:bg-subtle"
          >
            {content}
          </Command.Item>
        ))}
      </Command.List>
      {choices.length === 0 && (
        <p role="status" className="px-4 py-6 text-center text-sm text-muted">
          {error
            ? `${error.message} Try again.`
            : isLoading
              ? "Searching…"
              : "Nothing matches. Secrets are not searched."}
        </p>
      )}
    </Command>
  );
}
