import { useJson } from "@/components/hooks/use-json";
import { type Detail, DETAILS_PER_CHUNK, type Entry, type RootCause } from "@/lib/review/diff/outline";
import type { GraphNode } from "@/lib/review/graph/graph";
import type { Steps } from "@/lib/review/graph/steps";

// The other end of these is app/api/review-part.ts.
export const part = (url: string, query: Record<string, string>): string =>
  `${url}${url.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;

export const useEntries = (url: string): { data?: Entry[]; error?: Error } => useJson(part(url, { part: "entries" }));

export const useCauses = (url: string): RootCause[] | undefined =>
  useJson<RootCause[]>(part(url, { part: "causes" })).data;

export const useGraph = (url: string): { data?: GraphNode[]; error?: Error } => useJson(part(url, { part: "graph" }));

export const useSteps = (url: string, wanted: boolean): Steps | undefined =>
  useJson<Steps>(wanted ? part(url, { part: "order" }) : undefined).data;

/** With an index of -1 it fetches nothing. */
export function useDetail(url: string, index: number): Detail | undefined {
  const chunk = String(Math.floor(index / DETAILS_PER_CHUNK));
  return useJson<Detail[]>(index < 0 ? undefined : part(url, { part: "details", chunk })).data?.[
    index % DETAILS_PER_CHUNK
  ];
}

export const useIndexesContaining = (url: string, text: string): number[] | undefined =>
  useJson<number[]>(text ? part(url, { part: "containing", text }) : undefined).data;
