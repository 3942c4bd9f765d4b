import type { ImagePin, ResourceChange } from "@/lib/engine/plan/changes";
import { ProviderError } from "@/lib/engine/provider";
import type { ImageLookup } from "@/lib/providers/docker/image/lookup";
import { suits } from "@/lib/providers/docker/image/pull";
import { atDigest, fullName } from "@/lib/providers/docker/image/reference";
import { digestOf, type TaggedImage } from "@/lib/providers/docker/image/tags";
import { itemsAt, textAt } from "@/lib/review/findings/detector";
import { messageScrubber } from "@/lib/secrets/texts";
import { valueAt } from "@/lib/values/path";
import { loginOf, type Need } from "./needs";

/** All that one host is asked for under one name. Services are apart, as Swarm pulls whatever the host has. */
export type Wanted = Readonly<{ name: string; needs: readonly Need[]; isService: boolean; lookup: ImageLookup }>;

const isImage = ({ address }: ResourceChange): boolean => address.mode === "managed" && address.type === "docker_image";

/** The names that an apply pulls though the host has them: those with `pull_triggers`, and those that it removes first. */
export function pulledAfresh(changes: readonly ResourceChange[]): (need: Need) => boolean {
  const key = ({ provider }: ResourceChange, name = ""): string => `${provider} ${fullName(name)}`;
  const [removed, kept] = [new Set<string>(), new Set<string>()];
  for (const change of changes.filter(isImage)) {
    const [name, keeps] = [textAt(change.before, "name"), valueAt(change.before, ["keep_locally"])];
    if (!name) continue;
    if (!change.action.includes("delete")) kept.add(key(change, name));
    else if (keeps?.kind !== "bool" || !keeps.value) removed.add(key(change, name));
  }
  return ({ change, name }) =>
    isImage(change) &&
    (itemsAt(change.after, "pull_triggers").length > 0 ||
      valueAt(change.after, ["pull_triggers"])?.kind === "unknown" ||
      (removed.has(key(change, name)) && !kept.has(key(change, name))));
}

/** What a name means now: the host's image if the apply would take that, or else the registry's. */
export async function resolveToday({ name, needs, isService, lookup }: Wanted, isFresh: boolean): Promise<ImagePin> {
  const held = await lookup.held(name);
  const onHost = held && { name, id: held.Id, digest: digestOf(held, name) };
  const fits = held && needs.every(({ change }) => suits(held, textAt(change.after, "platform")));
  if (onHost && fits && !isFresh && !isService) return onHost;
  const missing = { name, isMissing: true, passedOver: held?.Id };
  if (needs.every(({ change }) => change.address.type === "docker_tag")) return missing;
  const digest = await lookup.offered(name, loginOf(needs[0].change));
  if (digest) return { name, digest };
  return onHost && isService ? { name, id: onHost.id } : missing;
}

/** Undefined if neither the host nor the registry has that image. One that cannot be asked about is tried. */
export async function resolveRecorded(
  { name, needs, isService, lookup }: Wanted,
  { id, digest }: TaggedImage,
): Promise<ImagePin | undefined> {
  if (!isService && (await lookup.held(id))) return { name, id, digest, isRecorded: true };
  const unlessUnasked = (thrown: unknown): boolean => {
    if (thrown instanceof ProviderError) return true;
    throw thrown;
  };
  const isOffered =
    digest && (await lookup.offered(atDigest(name, digest), loginOf(needs[0].change)).catch(unlessUnasked));
  return isOffered ? { name, digest, isRecorded: true } : undefined;
}

/** A host or a registry that cannot be asked fails no plan. */
export function unresolved({ name, needs }: Wanted, thrown: unknown): ImagePin {
  if (!(thrown instanceof ProviderError)) throw thrown;
  const values = needs.flatMap(({ change }) => [change.before, change.after]);
  return { name, unresolved: messageScrubber(values, [])(thrown.problems[0].detail) };
}
