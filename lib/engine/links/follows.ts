import type { Follow, ResourceChange } from "@/lib/engine/plan/changes";
import { declaringNode } from "@/lib/engine/plan/deletes";
import type { Planning } from "@/lib/engine/plan/planning";
import { recordKey } from "@/lib/state/state";
import { withoutFlags } from "@/lib/values/flags";
import type { Upset, Use } from "./links";
import { creates, Offers } from "./offers";

export const offersIn = ({ walk, changes }: Planning): Offers =>
  new Offers(changes.values(), ({ provider }) => walk.connections.get(provider)?.provider.links);

function follow({ attribute, noun, needs }: Use, upset: Upset, cause?: ResourceChange): Follow | undefined {
  const need = needs[upset];
  if (!need) return undefined;
  return {
    attribute,
    noun,
    need,
    upset: cause?.action === "create" ? "created" : upset,
    key: cause && recordKey(cause),
  };
}

/** What the plan does to an object that stays in use. */
function plannedFollow(offers: Offers, use: Use): Follow | undefined {
  const planned = offers.planned(use.name);
  // Several blocks may declare one thing. It is not new while one of them keeps it.
  const isKept = planned.some(({ change }) => !creates(change));
  const removed = offers.removed(use.name).filter(({ outlivesDelete }) => !outlivesDelete);
  const renewal = planned.find(
    ({ change, mayExist }) =>
      creates(change) && (!mayExist || removed.length > 0) && !(isKept && change.action === "create"),
  );
  if (renewal) return follow(use, "replaced", renewal.change);
  const restart = planned.find(({ change, restarts }) => change.action === "update" && restarts);
  if (restart) return follow(use, "restarted", restart.change);
  if (planned.length > 0 || use.isOptional) return undefined;
  // State has the old object's id, and only a user that is made again gets the new one.
  const old = offers.removed(use.name).find(({ change }) => offers.successorOf(change));
  return old && follow({ ...use, needs: { replaced: "replace" } }, "replaced", offers.successorOf(old.change));
}

/** An update lets go of an object too late if another must first take over that object's name. */
function releasingFollow(offers: Offers, use: Use): Follow | undefined {
  for (const { change } of use.isOptional ? [] : offers.removed(use.name)) {
    const successor = offers.successorOf(change);
    const cause = { attribute: use.attribute, noun: use.noun, need: "replace", key: recordKey(change) } as const;
    if (successor || use.isLasting) return { ...cause, upset: change.action === "delete" ? "destroyed" : "replaced" };
  }
}

async function pastFollow(
  { walk, options }: Planning,
  offers: Offers,
  change: ResourceChange,
  use: Use,
): Promise<Follow | undefined> {
  if (!options.refresh || (use.isOptional && offers.planned(use.name).length === 0)) return undefined;
  const upset = await walk.execution.call({ key: recordKey(change), values: [change.after] }, (context) =>
    offers.linksOf(change)!.pastUpset(change.address.type, withoutFlags(change.after), use, context),
  );
  return upset && follow(use, upset);
}

function isIgnored({ walk }: Planning, { address }: ResourceChange, { attribute }: Use): boolean {
  const ignored = declaringNode(walk.graph, address)?.resource.ignoreChanges ?? [];
  return ignored === "all" || ignored.some(({ root }) => root === attribute);
}

/**
 * A plan keeps state's spelling of what means the same, so state may have an id where the configuration has a name, or the
 * reverse. What a user can do without goes by the configuration alone, and only a replacement gives up an old id.
 */
function usesToFollow(planning: Planning, offers: Offers, change: ResourceChange): Use[] {
  const held = offers.uses(change, change.after).filter(({ isOptional }) => !isOptional);
  const written = offers
    .uses(change, planning.configs.get(recordKey(change))!)
    .filter((use) => !isIgnored(planning, change, use) && !held.some(({ name }) => name === use.name))
    .map((use): Use => (use.isOptional ? use : { ...use, needs: { replaced: "replace" } }));
  return [...held, ...written];
}

async function followsOf(planning: Planning, offers: Offers, change: ResourceChange): Promise<Follow[]> {
  const uses = usesToFollow(planning, offers, change);
  const found: (Follow | undefined)[] = [];
  for (const use of uses) {
    const planned = plannedFollow(offers, use);
    found.push(planned);
    if (!planned || planned.upset === "restarted") found.push(await pastFollow(planning, offers, change, use));
  }
  for (const use of change.action === "update" ? offers.uses(change, change.before) : [])
    if (!uses.some(({ name }) => name === use.name)) found.push(releasingFollow(offers, use));
  return found.filter((one) => one !== undefined);
}

/** A replacement meets every need. */
function merged(all: readonly Follow[]): Follow[] {
  const distinct = [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
  const replacing = distinct.filter(({ need }) => need === "replace");
  return replacing.length > 0 ? replacing : distinct;
}

/**
 * Notes what the objects that a walk has left standing need, given what happens to the objects that they use. If it
 * tells that there are new needs, the plan must be made again: meeting them changes values, and upsets further users.
 */
export async function noteFollows(planning: Planning): Promise<boolean> {
  const { walk, follows, options } = planning;
  if (options.mode !== "normal") return false;
  const offers = offersIn(planning);
  const standing = offers.changes.filter(({ action }) => action === "no-op" || action === "update");
  let hasNews = false;
  await walk.execution.each(standing, async (change) => {
    const known = follows.get(recordKey(change)) ?? [];
    const found = await followsOf(planning, offers, change);
    if (found.every(({ need }) => known.some((other) => other.need === need))) return;
    follows.set(recordKey(change), merged([...known, ...found]));
    hasNews = true;
  });
  return hasNews;
}

/** An undo keeps a new volume that has data, as a deposed object. A create that takes it over must not lose it. */
export function forgetTakenOver(planning: Planning): void {
  const deposed = [...planning.changes].filter(([, { deposed, action }]) => deposed && action === "delete");
  const offers = deposed.length > 0 ? offersIn(planning) : undefined;
  for (const [key, change] of deposed) {
    const { provider } = planning.walk.connections.get(change.provider) ?? {};
    if (provider?.isMadeWhole?.(change.address.type) && offers?.successorOf(change))
      planning.changes.set(key, { ...change, action: "forget" });
  }
}
