import type { ResourceChange } from "@/lib/engine/plan/changes";
import { fullName } from "@/lib/providers/docker/image/reference";
import type { OwnLogin } from "@/lib/providers/docker/registry/logins";
import { creates, itemsAt, textAt } from "@/lib/review/findings/detector";
import { SERVICE_CONTAINER } from "@/lib/review/findings/mounts";
import { valueAt } from "@/lib/values/path";
import type { Path } from "@/lib/values/value";

export const IMAGE_PATHS: ReadonlyMap<string, Path> = new Map<string, Path>([
  ["docker_image", ["name"]],
  ["docker_container", ["image"]],
  ["docker_service", [...SERVICE_CONTAINER, "image"]],
  ["docker_tag", ["source_image"]],
]);

/** A change that asks for an image by a known name. */
export type Need = Readonly<{ change: ResourceChange; path: Path; name: string }>;

export const isBuilt = ({ address: { type }, after }: ResourceChange): boolean =>
  type === "docker_image" && (itemsAt(after, "build").length > 0 || valueAt(after, ["build"])?.kind === "unknown");

function namesMade(change: ResourceChange): (string | undefined)[] {
  const { address, after } = change;
  if (address.type === "docker_tag") return [textAt(after, "target_image")];
  if (address.type === "docker_registry_image") return [textAt(after, "name")];
  if (!isBuilt(change)) return [];
  return [textAt(after, "name"), ...itemsAt(after, "build", 0, "tag").map((tag) => textAt(tag))];
}

/** The full names that these resources build, tag or push. */
export const madeBy = (changes: readonly ResourceChange[]): Set<string> =>
  new Set(changes.flatMap(namesMade).flatMap((name) => (name ? fullName(name) : [])));

/** The image that a resource names, whether or not it changes. */
export function imageOf(change: ResourceChange): Need[] {
  const path = change.address.mode === "managed" ? IMAGE_PATHS.get(change.address.type) : undefined;
  const name = path && textAt(change.after, ...path);
  return name && namesMade(change)[0] !== name ? [{ change, path, name }] : [];
}

/** The images that an apply has to find, as it does not make them. */
export function needsOf(changes: readonly ResourceChange[]): Need[] {
  const made = madeBy(changes.filter(creates));
  return changes
    .flatMap(imageOf)
    .filter(({ change, path, name }) => creates(change) || name !== textAt(change.before, ...path))
    .filter(({ name }) => !made.has(fullName(name)));
}

export function loginOf({ after }: ResourceChange): OwnLogin | undefined {
  const [address, username, password] = ["server_address", "username", "password"].map((name) =>
    textAt(after, "auth", 0, name),
  );
  return address ? { address, username, password } : undefined;
}
