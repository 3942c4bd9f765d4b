import type { Problem } from "@/lib/providers/docker/health/health";
import type { SearchFact } from "@/lib/review/search-facts";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { batches } from "@/lib/server/database/batches";
import { db } from "@/lib/server/database/client";
import type { Address, Prisma } from "@/lib/server/database/generated/client";
import { pageQuery, splitPage } from "@/lib/server/paging";
import { nameHas } from "@/lib/server/workspaces/sort-names";
import { type Live, placeOf, readLive } from "./live";
import { formatPort, isPort } from "./ports";
import { type Term, termsOf } from "./query";

const MOST_TERMS = 10;
const MOST_WORKSPACES = 5;

/** A "last port" is one that the container had when state was written, and does not hold now. */
export type HitFact = Readonly<{ label: SearchFact["label"] | "last port"; text: string }>;

export type Hit = Readonly<{
  workspace: string;
  key: string;
  facts: readonly HitFact[];
  problem: Problem | null;
  /** The first version without it. */
  goneAt: number | null;
  movedTo: string | null;
}>;

export type Found = Readonly<{ workspaces: readonly string[]; hits: readonly Hit[]; hasMore: boolean }>;

type Row = Address & Readonly<{ workspace: Readonly<{ name: string }> }>;

/** The ways to match a term, best first. */
const MATCHES = { has: 0, had: 1, mentions: 2, none: Infinity };

const hasNow = ({ port, problem }: Term, live: Live | undefined): boolean =>
  (!!problem && live?.problem === problem) || (!!port && !!live?.ports?.some((held) => isPort(port, held)));

function matchOf(term: Term, row: Row, live: Live | undefined): number {
  if (hasNow(term, live)) return MATCHES.has;
  if (row.codes.includes(term.codes) && !(term.port && live?.ports))
    return !term.port ? MATCHES.mentions : live?.isDown ? MATCHES.had : MATCHES.has;
  return row.words.includes(term.words) ? MATCHES.mentions : MATCHES.none;
}

function factsOf({ facts }: Row, live: Live | undefined): readonly HitFact[] {
  if (live?.isDown) return facts.map((fact) => (fact.label === "port" ? { ...fact, label: "last port" } : fact));
  if (!live?.ports) return facts;
  return [
    ...facts.filter(({ label }) => label !== "port" && label !== "id"),
    ...Array.from(new Set(live.ports.map(formatPort)), (text): HitFact => ({ label: "port", text })),
    ...facts.filter(({ label }) => label === "id"),
  ];
}

const findRows = (where: Prisma.AddressWhereInput, page?: number): Promise<Row[]> =>
  db().address.findMany({
    where,
    include: { workspace: { select: { name: true } } },
    orderBy: [{ goneAt: { sort: "desc", nulls: "first" } }, { workspace: { name: "asc" } }, { key: "asc" }],
    ...pageQuery(page),
  });

const inIndex = ({ words, codes }: Term): Prisma.AddressWhereInput => ({
  OR: [{ words: { contains: words } }, { codes: { contains: codes } }],
});

/** Holders are looked up apart, so that no number of names can push one off the page. */
async function findCandidates(
  workspace: Prisma.WorkspaceWhereInput,
  terms: readonly Term[],
): Promise<{ rows: Row[]; lives: Map<string, Live> }> {
  const indexed = await findRows({ workspace, AND: terms.map(inIndex) }, 1);
  if (!terms.some(({ port, problem }) => port || problem))
    return {
      rows: indexed,
      lives: await readLive({ OR: indexed.map(({ workspaceId, key }) => ({ workspaceId, key })) }),
    };

  const lives = await readLive({ workspace });
  const holders = [...lives.values()].filter((live) => terms.some((term) => hasNow(term, live)));
  const lists: Row[][] = [];
  for (const keys of batches([...new Set(holders.map(({ key }) => key))]))
    lists.push(await findRows({ workspace, key: { in: keys }, goneAt: null }));
  if (terms.some(({ port }) => port)) {
    const onRecord = terms.map((term) => (term.port ? { codes: { contains: term.codes } } : inIndex(term)));
    lists.push(await findRows({ workspace, AND: onRecord }, 1));
  }
  return { rows: [...new Map([...lists.flat(), ...indexed].map((row) => [placeOf(row), row])).values()], lives };
}

/**
 * The addresses that match every word, in all the workspaces that the actor may see. Those that exist come first, and
 * among them those that have the port or the problem come before those that only have it in a name.
 */
export async function search({ actor }: Grant<"server.read">, query: string): Promise<Found> {
  const terms = termsOf(query).slice(0, MOST_TERMS);
  const visible = await db().workspace.findMany({
    where: { AND: [visibleTo(actor), ...terms.map(({ words }) => nameHas(words))] },
    select: { name: true },
    orderBy: { sortName: "asc" },
    take: MOST_WORKSPACES,
  });
  const { rows: candidates, lives } = await findCandidates(visibleTo(actor), terms);
  const ranked = candidates
    .map((row) => {
      const live = lives.get(placeOf(row));
      return { row, live, rank: terms.reduce((sum, term) => sum + matchOf(term, row, live), 0) };
    })
    .filter(({ rank }) => rank < MATCHES.none)
    .sort((a, b) => +!!a.row.goneAt - +!!b.row.goneAt || a.rank - b.rank);
  const { rows, hasMore } = splitPage(ranked);
  return {
    workspaces: visible.map(({ name }) => name),
    hits: rows.map(({ row, live }) => {
      const { workspace, key, goneAt, movedTo } = row;
      return {
        workspace: workspace.name,
        key,
        facts: factsOf(row, live),
        problem: live?.problem ?? null,
        goneAt,
        movedTo,
      };
    }),
    hasMore,
  };
}
