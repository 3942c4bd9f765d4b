import type { SearchFact } from "@/lib/review/search-facts";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { splitPage } from "@/lib/server/paging";
import { type Findable, termsOf } from "./terms";

const MOST_TERMS = 10;
const MOST_CANDIDATES = 200;
const MOST_WORKSPACES = 5;

export type Hit = Readonly<{
  workspace: string;
  key: string;
  facts: readonly SearchFact[];
  /** The first version without it. */
  goneAt: number | null;
  movedTo: string | null;
}>;

export type Found = Readonly<{ workspaces: readonly string[]; hits: readonly Hit[]; hasMore: boolean }>;

/** Prisma passes LIKE's own signs on as they are, so the database only narrows the rows down. */
const loosely = (text: string): { contains: string } => ({ contains: text.replace(/[%\\]/g, "_") });

/** The addresses that match every word, in all the workspaces that the actor may see. Those that exist come first. */
export async function search({ actor }: Grant<"server.read">, query: string): Promise<Found> {
  const terms = termsOf(query).slice(0, MOST_TERMS);
  const visible = await db().workspace.findMany({
    where: visibleTo(actor),
    select: { name: true },
    orderBy: { name: "asc" },
  });
  const candidates = await db().address.findMany({
    where: {
      workspace: visibleTo(actor),
      AND: terms.map(({ words, codes }) => ({ OR: [{ words: loosely(words) }, { codes: loosely(codes) }] })),
    },
    include: { workspace: { select: { name: true } } },
    orderBy: [{ goneAt: { sort: "desc", nulls: "first" } }, { workspace: { name: "asc" } }, { key: "asc" }],
    take: MOST_CANDIDATES,
  });
  const matches = (row: Findable): boolean =>
    terms.every(({ words, codes }) => row.words.includes(words) || row.codes.includes(codes));
  const { rows, hasMore } = splitPage(candidates.filter(matches));
  return {
    workspaces: visible
      .map(({ name }) => name)
      .filter((name) => matches({ words: name.toLowerCase(), codes: "" }))
      .slice(0, MOST_WORKSPACES),
    hits: rows.map(({ workspace, key, facts, goneAt, movedTo }) => ({
      workspace: workspace.name,
      key,
      facts,
      goneAt,
      movedTo,
    })),
    hasMore: hasMore || candidates.length === MOST_CANDIDATES,
  };
}
