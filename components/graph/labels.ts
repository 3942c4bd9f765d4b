// The words on a node of a graph or a tile of the Services picture.
import type { BlockChange } from "@/lib/review/diff/changes";

const SHORTEST_STEM = 3;

/** What several instances are called together: "worker" for worker-1 and worker-2. */
export function commonName(names: readonly string[]): string {
  const [first = ""] = names;
  if (names.every((name) => name === first)) return first;
  // A stem ends where a word or a number does.
  const ends = Array.from(first.matchAll(/[-_.:/[]|(?<![-_.:/[\d])\d|$/g), ({ index }) => index);
  const stem = ends
    .map((end) => first.slice(0, end))
    .findLast((start) => names.every((name) => name.startsWith(start) && !/[a-z]/i.test(name[start.length] ?? "")));
  return stem && stem.length >= SHORTEST_STEM ? stem : `${first}, …`;
}

const repositoryOf = (image: string): string => image.replace(/@.*/, "").replace(/:[^:/]*$/, "");

/** "acme/shop:1.0.0 → 1.1.0", in two parts: the repository, and all that follows it. */
export function imageLabel({ kind, image }: Pick<BlockChange, "kind" | "image">): [string, string] | undefined {
  const { before, after } = image ?? {};
  const first = before ?? after;
  if (!first) return undefined;
  const repository = repositoryOf(first);
  const version = first.slice(repository.length);
  if (!before || before === after || (!after && kind !== "replace" && kind !== "update")) return [repository, version];
  const next = after && repositoryOf(after) === repository ? after.slice(repository.length + 1) || "latest" : after;
  return [repository, `${version} → ${next ?? "not known yet"}`];
}
