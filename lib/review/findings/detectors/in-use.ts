import { groupBy } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Change } from "@/lib/engine/provider";
import { describeObstacle, findObstacles, type Holder, isRemoval } from "@/lib/providers/docker/links/in-use";
import { kindOf } from "@/lib/providers/docker/ownership/names";
import {
  type Context,
  creates,
  deletes,
  type Detection,
  type Detector,
  hostKey,
  listed,
  textAt,
} from "@/lib/review/findings/detector";
import { recordKey } from "@/lib/state/state";

type Part = Change & Readonly<{ whole: ResourceChange }>;

/** A change as its provider gets it, where a replacement is a delete and a create. */
function partsOf({ deletedLast }: Context, whole: ResourceChange): Part[] {
  const [{ type }, prior, planned] = [whole.address, { value: whole.before }, { value: whole.after }];
  if (whole.action === "update") return [{ whole, type, prior, planned }];
  const isLast = whole.action === "create-delete" || deletedLast?.has(recordKey(whole));
  return [
    ...(deletes(whole) ? [{ whole, type, prior, isLast }] : []),
    ...(creates(whole) ? [{ whole, type, planned }] : []),
  ];
}

async function onOneHost(context: Context, changes: readonly ResourceChange[]): Promise<Detection[]> {
  const parts = changes.flatMap((change) => partsOf(context, change));
  const removal = parts.find(isRemoval);
  if (!removal) return [];
  const byId = new Map(changes.map((change) => [textAt(change.before, "id"), change]));
  function nameOf({ type, found, change }: Holder<Part>): string {
    if (found?.stranger) return `a ${kindOf(type)} of ${found.stranger}`;
    const planned = change?.whole ?? byId.get(found!.serviceId ?? found!.id);
    return planned ? recordKey(planned) : `the ${kindOf(type)} ${found!.name}`;
  }
  const obstacles = (await context.ask(removal.whole, (host) => findObstacles(parts, host))) ?? [];
  return obstacles.map((obstacle) => {
    const [{ whole }, names] = [obstacle.removal, [...new Set(obstacle.holders.map(nameOf))]];
    return {
      about: [whole],
      severity: obstacle.kind === "stranded" ? "warning" : undefined,
      ...describeObstacle(obstacle, context.mention(whole.before, "name"), listed(names), names.length),
    };
  });
}

export const inUse: Detector = {
  code: "in-use",
  severity: "error",
  async inspect(context) {
    const ofDocker = context.changes.filter(({ address }) => address.type.startsWith("docker_"));
    const byHost = groupBy(ofDocker, (change) => hostKey(context, change));
    return (await Promise.all(Array.from(byHost.values(), (changes) => onOneHost(context, changes)))).flat();
  },
};
