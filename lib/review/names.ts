// People know an object by its own name and an image by its tag, where state has addresses and ids.
import { append } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { field, type Redacted, textOf } from "@/lib/secrets/redacted";
import { recordKey } from "@/lib/state/state";
import { isConcealed } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import type { Path } from "@/lib/values/value";
import type { ResourceView } from "./resources";

export type Side = "before" | "after";

/** A resource on both sides of a change. */
export type Nameable = Readonly<{
  key: string;
  block: string;
  /** A known string, and never a secret. */
  text(side: Side, path: Path): string | undefined;
  /** Whether the value afterwards is known only after the apply. */
  isUnknown(path: Path): boolean;
}>;

/** `name` is the object's own, and for an image its name and tag. `image` is a container's or a service's. */
export type Names = Readonly<{
  name?: string;
  /** Set if the change renames it. */ formerName?: string;
  image?: Readonly<Partial<Record<Side, string>>>;
}>;

const LONGEST_NAME = 255;
const ID_ATTRIBUTES = ["id", "image_id", "repo_digest"];
const IMAGE_PATHS: Readonly<Record<string, Path>> = {
  docker_container: ["image"],
  docker_service: ["task_spec", 0, "container_spec", 0, "image"],
};

export const typeOfBlock = (block: string): string => block.split(".").at(-2) ?? "";

export const isWorkload = ({ block }: Readonly<{ block: string }>): boolean =>
  Object.hasOwn(IMAGE_PATHS, typeOfBlock(block));

/** Cuts each digest in a text to its first seven digits. */
export const shortDigests = (text: string): string => text.replace(/\b(sha256:[0-9a-f]{7})[0-9a-f]{57}\b/g, "$1");

export const nameableChange = (change: ResourceChange): Nameable => ({
  key: recordKey(change),
  block: blockAddress(change.address),
  text(side, path) {
    const sides = { before: valueAt(change.before, path), after: valueAt(change.after, path) };
    const found = sides[side];
    if (found?.kind !== "string") return undefined;
    return Object.values(sides).some((value) => value && isConcealed(value)) ? undefined : found.value;
  },
  isUnknown(path) {
    const found = valueAt(change.after, path);
    return found?.kind === "unknown" && !isConcealed(found);
  },
});

const partOf = (value: Redacted | undefined, step: Path[number]): Redacted | undefined =>
  value && (typeof step === "string" ? field(value, step) : "items" in value ? value.items[step] : undefined);

/** One side may be absent. */
export function nameableRecords(sides: Readonly<Partial<Record<Side, ResourceView>>>): Nameable {
  const { key, block } = (sides.after ?? sides.before)!;
  return {
    key,
    block,
    text: (side, path) => textOf(path.reduce(partOf, sides[side]?.attributes)),
    isUnknown: () => false,
  };
}

function nameOn(resource: Nameable, side: Side): string | undefined {
  const name = resource.text(side, ["name"]);
  return name && name.length <= LONGEST_NAME ? shortDigests(name) : undefined;
}

export type Namer = Readonly<{
  /** The name of the Docker object with this id on that side. */
  nameOfId(id: string, side: Side): string | undefined;
  namesOf(resource: Nameable): Names;
}>;

/** `suppliers` gives the keys of the resources that a workload's image may come from, for where its id does not tell. */
export function namer(resources: readonly Nameable[], suppliers: (one: Nameable) => string[] = () => []): Namer {
  const holders = { before: new Map<string, Nameable[]>(), after: new Map<string, Nameable[]>() };
  const images = new Map<string, Nameable>();
  for (const resource of resources.filter(({ block }) => typeOfBlock(block).startsWith("docker_"))) {
    if (typeOfBlock(resource.block) === "docker_image") images.set(resource.key, resource);
    for (const side of ["before", "after"] as const)
      for (const id of ID_ATTRIBUTES.flatMap((attribute) => resource.text(side, [attribute]) || []))
        append(holders[side], id, resource);
  }

  function nameOfId(id: string, side: Side, likely: readonly Nameable[] = []): string | undefined {
    const known = holders[side].has(id) ? side : side === "before" ? "after" : "before";
    const all = holders[known].get(id) ?? [];
    // Two tags may mean one image.
    const holder = likely.find((one) => all.includes(one)) ?? all[0];
    return holder && nameOn(holder, known);
  }

  function imageOf(workload: Nameable, side: Side): string | undefined {
    const written = workload.text(side, IMAGE_PATHS[typeOfBlock(workload.block)]);
    const likely = suppliers(workload).flatMap((key) => images.get(key) ?? []);
    if (written) return nameOfId(written, side, likely) ?? shortDigests(written).slice(0, LONGEST_NAME);
    const isAwaited = workload.isUnknown(IMAGE_PATHS[typeOfBlock(workload.block)]) && side === "after";
    const awaited = isAwaited ? likely.filter((image) => image.isUnknown(["image_id"])) : [];
    return awaited.length === 1 ? nameOn(awaited[0], side) : undefined;
  }

  return {
    nameOfId: (id, side) => nameOfId(id, side),
    namesOf(resource) {
      const [before, after] = [nameOn(resource, "before"), nameOn(resource, "after")];
      const names = { name: after ?? before, formerName: after && before !== after ? before : undefined };
      if (!isWorkload(resource)) return names;
      return { ...names, image: { before: imageOf(resource, "before"), after: imageOf(resource, "after") } };
    },
  };
}
