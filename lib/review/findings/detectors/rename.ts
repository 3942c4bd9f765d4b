import { groupBy } from "@/lib/collections/maps";
import { blockAddress, formatAddress, resourceName } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { type Context, type Detector, listed, textAt, writtenLeaves } from "@/lib/review/findings/detector";
import { type Move, movedBlocks } from "@/lib/review/findings/finding";
import { factsOf, fits, OldObjects } from "@/lib/review/findings/likeness";

type Pairing = Readonly<{ old: ResourceChange; made: ResourceChange }>;

const keysOf = ({ address }: ResourceChange): unknown[] =>
  [...address.module.map(({ key }) => key), address.key].filter((key) => key !== undefined);
/** What an address keeps when a block or a module is renamed, which tells equal objects apart. */
const hintsOf = (change: ResourceChange): string[] => {
  const [keys, name] = [JSON.stringify(keysOf(change)), resourceName(change.address)];
  return [`${keys} ${name}`, keys];
};

async function findOld(
  { survives }: Context,
  gone: OldObjects,
  made: ResourceChange,
): Promise<ResourceChange | undefined> {
  const leaves = writtenLeaves(made);
  const facts = factsOf(leaves);
  // With nothing but numbers to go by, as for a password, another key is another object.
  const isTelling = leaves.some(({ value }) => value.kind === "string");
  const isRekeyed = (old: ResourceChange): boolean =>
    blockAddress(old.address) === blockAddress(made.address) &&
    keysOf(old).every((key) => typeof key === "string") &&
    keysOf(old).length > 0;
  const isAlike = (old: ResourceChange): boolean => fits(made.after, old.before) && (isTelling || !isRekeyed(old));

  const [sameName, sameKeys] = hintsOf(made);
  for (const hint of facts.length > 0 ? [undefined, sameName, sameKeys] : [sameName]) {
    const alike = gone
      .like(hint ? [...facts, hint] : facts)
      .filter((old) => (!hint || hintsOf(old).includes(hint)) && isAlike(old));
    if (alike.length === 1) return alike[0];
  }
  const name = made.configured.includes("name") ? textAt(made.after, "name") : undefined;
  const [namesake, second] = name ? gone.like([`name=${name}`]) : [];
  return namesake && !second && (await survives?.(namesake, made)) ? namesake : undefined;
}

async function pairUp(context: Context, changes: readonly ResourceChange[]): Promise<Pairing[]> {
  const doomed = changes.filter(({ action, deposed }) => action === "delete" && !deposed);
  if (doomed.length === 0) return [];
  const gone = new OldObjects(doomed, hintsOf);
  const pairings: Pairing[] = [];
  for (const made of changes.filter(({ action }) => action === "create")) {
    const old = await findOld(context, gone, made);
    if (old) pairings.push({ old, made });
  }
  return [...groupBy(pairings, ({ old }) => old).values()].flatMap((rivals) => {
    const closest = rivals.length > 1 ? rivals.filter(({ old, made }) => hintsOf(old)[1] === hintsOf(made)[1]) : rivals;
    return closest.length === 1 ? closest : [];
  });
}

function moveOf({ old: { address, previousAddress }, made }: Pairing): Move {
  // A moved block for a resource turns off the move that adding or dropping count implies.
  const isImplied =
    previousAddress &&
    blockAddress(previousAddress) === blockAddress(address) &&
    [address.key, previousAddress.key].includes(undefined);
  return { from: formatAddress(isImplied ? previousAddress : address), to: formatAddress(made.address) };
}

export const rename: Detector = {
  code: "rename",
  severity: "warning",
  async inspect(context) {
    const managed = context.changes.filter(({ address }) => address.mode === "managed");
    const kinds = groupBy(managed, ({ provider, address }) => `${provider} ${address.type}`);
    const pairings = (await Promise.all(Array.from(kinds.values(), (changes) => pairUp(context, changes)))).flat();
    return Array.from(groupBy(pairings, ({ made }) => blockAddress(made.address)).values(), (alike) => {
      const moves = alike.map(moveOf);
      const [from, to] = [listed(moves.map(({ from }) => from)), listed(moves.map(({ to }) => to))];
      const message = `${from} will be destroyed, and the same made again as ${to}. A move keeps ${moves.length > 1 ? "them" : "it"}.`;
      return { about: alike.map(({ made }) => made), message, fix: movedBlocks(moves), moves };
    });
  },
};
