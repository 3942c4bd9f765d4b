import { posix } from "node:path";
import { groupBy } from "@/lib/collections/maps";
import { holdsOnlyValues, isConfiguration, isSource } from "@/lib/config/load/file-kinds";
import { type Destination, followLinks } from "@/lib/language/links";
import { refuse } from "@/lib/server/errors";

/** Links to folders can multiply each other. */
const MOST_LINKED_PATHS = 20_000;

type Entries<Entry> = ReadonlyMap<string, Entry & Readonly<{ link?: string }>>;

export const destinationOf = (path: string, entries: Entries<unknown>): Destination =>
  followLinks(path, (inner) => entries.get(inner)?.link);

export const foldersAbove = (path: string): string[] =>
  path === "." ? [] : [posix.dirname(path), ...foldersAbove(posix.dirname(path))];

/** A file is masked according to its name, so a link must not give it one that hides less. */
const wouldUnmask = (link: string, file: string): boolean =>
  !holdsOnlyValues(link) && (holdsOnlyValues(file) || (isConfiguration(file) && !isConfiguration(link)));

/**
 * An upload without its links, for code that looks files up by path. A link to a file stands for that file. Source and
 * variable files are also found under each link to a folder above them.
 */
export function withLinksFollowed<Entry>(entries: Entries<Entry>): Map<string, Entry> {
  const followed = new Map<string, Entry>([...entries].filter(([, { link }]) => link === undefined));
  const links = [...entries].flatMap(([path, { link }]) => {
    const destination = link === undefined ? undefined : destinationOf(path, entries);
    return destination && "path" in destination ? [{ path, real: destination.path }] : [];
  });
  for (const { path, real } of links)
    if (entries.has(real) && !wouldUnmask(path, real)) followed.set(path, entries.get(real)!);

  const linksTo = groupBy(links, ({ real }) => real);
  let count = 0;
  function addAliases(path: string, entry: Entry, through: readonly string[]): void {
    for (const { path: link, real } of foldersAbove(path).flatMap((folder) => linksTo.get(folder) ?? [])) {
      if (through.includes(link)) continue;
      if (++count > MOST_LINKED_PATHS)
        refuse("too-large", `Links to folders, such as ${link}, give the upload's files too many names. Remove some.`);
      const alias = posix.join(link, real === "." ? path : path.slice(real.length));
      followed.set(alias, entry);
      addAliases(alias, entry, [...through, link]);
    }
  }
  if (links.length > 0)
    for (const [path, entry] of [...followed]) if (isSource(path) || holdsOnlyValues(path)) addAliases(path, entry, []);
  return followed;
}
