// Lets the database itself sort and search the names of workspaces and projects, alike on SQLite and PostgreSQL.
import { batches } from "@/lib/server/database/batches";
import { db, transaction } from "@/lib/server/database/client";
import { plain } from "@/lib/server/search/terms";

const DIGITS = 12;

/** The columns for a name. `sortName` has it twice: with its numbers padded, to sort by, and plain, to search in. */
export const named = (name: string): { name: string; sortName: string } => ({
  name,
  sortName: `${plain(name).replace(/\d+/g, (digits) => digits.padStart(DIGITS, "0"))}\n${plain(name)}`,
});

/** Prisma passes the % on to LIKE, so this matches only in the second line. */
export const nameHas = (word: string): { sortName: { contains: string } } => ({
  sortName: { contains: `\n%${plain(word)}` },
});

export const wordsOf = (query: string): string[] =>
  query
    .split(/[\s\p{Cc}]+/u)
    .filter(Boolean)
    .slice(0, 10);

/** SQL cannot make these for what release 0.1.0 stored. */
export async function fillSortNames(): Promise<void> {
  const lacking = { where: { sortName: null }, select: { name: true } };
  const names = [...(await db().workspace.findMany(lacking)), ...(await db().project.findMany(lacking))];
  for (const batch of batches(names))
    await transaction(async (tx) => {
      for (const { name } of batch) {
        await tx.workspace.updateMany({ where: { name }, data: named(name) });
        await tx.project.updateMany({ where: { name }, data: named(name) });
      }
    });
}
