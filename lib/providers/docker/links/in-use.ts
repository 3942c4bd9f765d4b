import { groupBy } from "@/lib/collections/maps";
import type { Change } from "@/lib/engine/provider";
import type { Host, HostObject } from "@/lib/providers/docker/host";
import { kindOf } from "@/lib/providers/docker/ownership/names";
import { attribute } from "@/lib/providers/sdk/plain";
import { offersOf, textOf, usesOf } from "./names";

/** A container or a service: one on the host, or one as a change plans it. */
export type Holder<Of> = Readonly<{ type: string; found?: HostObject; change?: Of }>;

export type Obstacle<Of> = Readonly<{
  /** The delete that it is about. */
  removal: Of;
  /**
   * - `held`: the holders use the object, and the plan does not free it.
   * - `overlap`: the new object is to come before the old one goes, under the same name.
   * - `stranded`: the holders share a replaced container's namespace. Docker does not mind, but they lose it.
   */
  kind: "held" | "overlap" | "stranded";
  holders: readonly Holder<Of>[];
}>;

type Questions = Pick<Host, "objects" | "sharedBy">;

const HELD_TYPES = /^docker_(network|volume|config|secret|container)$/;

export const isRemoval = ({ type, planned }: Change): boolean => !planned && HELD_TYPES.test(type);

/** An update that sees to a container's networks. */
export const relinks = ({ type, prior, planned }: Change): boolean =>
  type === "docker_container" && !!prior && attribute(planned?.value, "network_data")?.kind === "unknown";

const namesOf = ({ type }: Change, side: Change["prior"]): string[] =>
  side ? offersOf(type, side.value).map(({ name }) => name) : [];

async function holdersOnHost({ type, prior }: Change, host: Questions): Promise<Holder<never>[]> {
  const id = textOf(prior?.value, "id")!;
  const holds = ({ networkIds = [], volumes = [], fileIds = [] }: HostObject): boolean =>
    type === "docker_volume" ? volumes.some(({ name }) => name === id) : [...networkIds, ...fileIds].includes(id);
  const isOfSwarm = /config|secret/.test(type) || textOf(prior?.value, "scope") === "swarm";
  const services = isOfSwarm ? (await host.objects("docker_service")).filter(holds) : [];
  const containers = (await host.objects("docker_container")).filter(
    (one) => holds(one) && !(isOfSwarm && one.serviceId !== undefined),
  );
  return [
    ...services.map((found) => ({ type: "docker_service", found })),
    ...containers.map((found) => ({ type: "docker_container", found })),
  ];
}

/** Only a container that goes for good is worth reading every other one for. */
async function sidecarsOf(
  { prior }: Change,
  host: Questions,
  hasSuccessor: boolean,
  isDeleted: (id: string) => boolean,
): Promise<Holder<never>[]> {
  const id = textOf(prior?.value, "id")!;
  const staying = (await host.objects("docker_container")).filter((one) => one.isRunning && !isDeleted(one.id));
  const shares = await Promise.all(
    staying.map(async (one) => one.gateway === id || (!hasSuccessor && (await host.sharedBy(one.id)).includes(id))),
  );
  return staying.flatMap((found, at) => (shares[at] ? { type: "docker_container", found } : []));
}

/**
 * What stands in the way of the deletes among `changes`, which are those of one host. `all` may add those of other
 * provider blocks, which can mean the same host.
 */
export async function findObstacles<Of extends Change>(
  changes: readonly Of[],
  host: Questions,
  all: readonly Change[] = changes,
): Promise<Obstacle<Of>[]> {
  const removals = changes.filter(isRemoval);
  if (removals.length === 0) return [];
  const made = new Set(all.flatMap((change) => (change.prior ? [] : namesOf(change, change.planned))));
  const byId = new Map(all.flatMap((change) => (change.prior ? [[textOf(change.prior.value, "id"), change]] : [])));
  const isDeleted = (id: string): boolean => byId.has(id) && !byId.get(id)!.planned;
  const plannedUses = groupBy(
    changes.flatMap((change) =>
      (change.planned ? usesOf(change.type, change.planned.value) : []).map((use) => ({ ...use, change })),
    ),
    ({ name }) => name,
  );

  async function ofRemoval(removal: Of): Promise<Obstacle<Of>[]> {
    const names = namesOf(removal, removal.prior);
    const hasSuccessor = names.some((name) => made.has(name));
    const [isVolume, isContainer] = [removal.type === "docker_volume", removal.type === "docker_container"];
    function letsGo({ found }: Holder<Of>): boolean {
      const change = byId.get(found!.serviceId ?? found!.id);
      if (!change?.planned) return change !== undefined;
      if (isVolume || isContainer) return false;
      return change.type === "docker_service" ? !hasSuccessor : hasSuccessor && relinks(change);
    }
    const onHost = await (isContainer
      ? sidecarsOf(removal, host, hasSuccessor, isDeleted)
      : holdersOnHost(removal, host));
    const usersOf = (wanted: readonly string[]): Holder<Of>[] =>
      wanted
        .flatMap((name) => plannedUses.get(name) ?? [])
        .flatMap(({ change, isOptional }) => (isOptional && change.prior ? [] : { type: change.type, change }));

    if (hasSuccessor && removal.isLast && !isContainer) {
      const holders = onHost.length > 0 ? onHost : usersOf(names);
      return holders.length > 0 ? [{ removal, kind: "overlap", holders }] : [];
    }
    const orphans = usersOf(names.filter((name) => !made.has(name)));
    const isOrphan = ({ found }: Holder<Of>): boolean =>
      orphans.some(({ change }) => textOf(change!.prior?.value, "id") === (found!.serviceId ?? found!.id));
    const holders = [...orphans, ...onHost.filter((holder) => !letsGo(holder) && !isOrphan(holder))];
    const kind = isContainer && hasSuccessor && orphans.length === 0 ? "stranded" : "held";
    return holders.length > 0 ? [{ removal, kind, holders }] : [];
  }
  return (await Promise.all(removals.map(ofRemoval))).flat();
}

/** `holders` is a list of `count` names, made to be the subject of a sentence. */
export function describeObstacle(
  { removal, kind }: Obstacle<Change>,
  name: string,
  holders: string,
  count: number,
): Readonly<{ message: string; fix: string }> {
  const [noun, s] = [kindOf(removal.type), count > 1 ? "" : "s"];
  if (kind === "overlap") {
    return {
      message: `The new ${noun} ${name} is to be made before the old one goes, under the same name, while ${holders} use${s} that.`,
      fix: `Give the new ${noun} another name, or remove create_before_destroy from it and from what uses it.`,
    };
  }
  if (kind === "stranded") {
    return {
      message: `The container ${name} is replaced, and ${holders} will be left in the old one's namespace.`,
      fix: "Make whatever shares that namespace again afterwards, or take it into this plan.",
    };
  }
  return {
    message: `The ${noun} ${name} cannot be removed while ${holders} use${s} it.`,
    fix: `Keep the ${noun}, or first free it of whatever uses it. Until then, an apply changes nothing.`,
  };
}
