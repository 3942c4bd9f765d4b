import type { SearchFact } from "@/lib/review/search-facts";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { pageQuery, splitPage } from "@/lib/server/paging";
import { plain, termsOf } from "./terms";

const MOST_TERMS = 10;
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

/** The addresses that match every word, in all the workspaces that the actor may see. Those that exist come first. */
export async function search({ actor }: Grant<"server.read">, query: string): Promise<Found> {
  const terms = termsOf(query).slice(0, MOST_TERMS);
  const visible = await db().workspace.findMany({
    where: visibleTo(actor),
    select: { name: true },
    orderBy: { name: "asc" },
  });
  const { rows, hasMore } = splitPage(
    await db().address.findMany({
      where: {
        workspace: visibleTo(actor),
        AND: terms.map(({ words, codes }) => ({
          OR: [{ words: { contains: words } }, { codes: { contains: codes } }],
        })),
      },
      select: { key: true, facts: true, goneAt: true, movedTo: true, workspace: { select: { name: true } } },
      orderBy: [{ goneAt: { sort: "desc", nulls: "first" } }, { workspace: { name: "asc" } }, { key: "asc" }],
      ...pageQuery(1),
    }),
  );
  return {
    workspaces: visible
      .map(({ name }) => name)
      .filter((name) => terms.every(({ words }) => plain(name).includes(words)))
      .slice(0, MOST_WORKSPACES),
    hits: rows.map((row) => ({ ...row, workspace: row.workspace.name })),
    hasMore,
  };
}
