// Names a set of changes as people would: "web, worker ×2, the volume data and 3 networks".
import { groupBy } from "@/lib/collections/maps";
import type { BlockChange } from "@/lib/review/diff/changes";
import { isWorkload, typeOfBlock } from "@/lib/review/names";
import { allOf, counted, type Phrase, quoted, say } from "./phrase";

const MOST_WORKLOADS = 8;
const MOST_OF_A_TYPE = 2;
const MOST_TYPES = 5;

const NOUNS: Readonly<Record<string, string>> = {
  docker_volume: "volume",
  docker_network: "network",
  docker_image: "image",
  docker_config: "config",
  docker_secret: "secret",
};

const named = ({ key, name }: BlockChange): Phrase => quoted(name ?? key, key);

/** Instances whose names differ only in a number at the end are one name and a count. */
function workloads(changes: readonly BlockChange[]): Phrase[] {
  const stemOf = ({ name, block }: BlockChange): string => name?.replace(/(?<=.)[-_.]?\d{1,9}$/, "") ?? block;
  const groups = [...groupBy(changes, (change) => `${change.block} ${stemOf(change)}`).values()];
  const rest = groups.slice(MOST_WORKLOADS).flat().length;
  return [
    ...groups
      .slice(0, MOST_WORKLOADS)
      .map(([first, ...others]) =>
        others.length > 0 ? say`${quoted(stemOf(first), first.block)} ×${String(others.length + 1)}` : named(first),
      ),
    ...(rest > 0 ? [[counted(rest, "more container")]] : []),
  ];
}

function ofOneType(type: string, changes: readonly BlockChange[]): Phrase[] {
  const noun = Object.hasOwn(NOUNS, type) && NOUNS[type];
  if (changes.length > MOST_OF_A_TYPE)
    return [noun ? [counted(changes.length, noun)] : say`${changes.length.toLocaleString("en")} × ${quoted(type)}`];
  return changes.map((change) =>
    noun && change.name ? say`the ${noun} ${named(change)}` : quoted(change.key, change.key),
  );
}

/** What is stopped, erased or replaced is the object as it is called now. */
export function objectsPhrase(given: readonly BlockChange[]): Phrase {
  const changes = given.map((change) => ({ ...change, name: change.formerName ?? change.name }));
  const others = changes.filter((change) => !isWorkload(change));
  const rank = (type: string): number => Object.keys(NOUNS).indexOf(type) + 1 || Infinity;
  const types = [...groupBy(others, ({ block }) => typeOfBlock(block))].sort(([a], [b]) => rank(a) - rank(b) || 0);
  const rest = types.slice(MOST_TYPES).flatMap(([, all]) => all).length;
  return allOf([
    ...workloads(changes.filter(isWorkload)),
    ...types.slice(0, MOST_TYPES).flatMap(([type, all]) => ofOneType(type, all)),
    ...(rest > 0 ? [[counted(rest, "other resource")]] : []),
  ]);
}
