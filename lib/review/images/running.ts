// What a state version runs, from its records as pages read them.
import { parseAddress } from "@/lib/config/addresses/address";
import { fullName, isImageId, isTag } from "@/lib/providers/docker/image/reference";
import type { TaggedImage, TagHolder } from "@/lib/providers/docker/image/tags";
import type { ResourceView } from "@/lib/review/resources";
import { field, type Redacted, textOf } from "@/lib/secrets/redacted";
import type { Path } from "@/lib/values/value";
import type { PlannedImage } from "./artifacts";
import { IMAGE_PATHS } from "./needs";

type Keyed = Readonly<{ key: string }>;

/**
 * A resource whose image only its host knows, such as one that release 0.1.0 made. A job's container is gone by then,
 * so `namesake` has what the version or its plan knows by that name.
 */
type Unrecorded = TagHolder & Keyed & Readonly<{ namesake?: TaggedImage }>;

export type RunningImages = Readonly<{
  images: readonly (TaggedImage & Keyed)[];
  unrecorded: readonly Unrecorded[];
}>;

const partOf = (value: Redacted | undefined, step: string | number): Redacted | undefined =>
  typeof step === "string" ? value && field(value, step) : value && "items" in value ? value.items[step] : undefined;

/** The image that a record names, unless it builds that. */
function holderOf({ block, attributes }: ResourceView): TagHolder | undefined {
  const { type, mode } = parseAddress(block);
  const path = mode === "data" ? undefined : IMAGE_PATHS.get(type);
  const at = (...steps: Path): Redacted | undefined => steps.reduce<Redacted | undefined>(partOf, attributes);
  const name = path && textOf(at(...path));
  if (!name || (isTag(name) && (type === "docker_tag" || at("build", 0)))) return undefined;
  return { name, imageId: textOf(at("image_id")), objectId: textOf(at("id")) };
}

/** Only a tag has a `recorded` image, as a name with a digest says it all. `planned` are the last apply's images. */
export function runningIn(
  recorded: RunningImages["images"],
  others: readonly ResourceView[],
  planned: readonly PlannedImage[],
): RunningImages {
  const pinned = planned.flatMap(({ name, digest, id = digest }) => (id ? { name, id, digest } : []));
  const known = new Map([...pinned, ...recorded].map((image) => [fullName(image.name), image]));
  const [images, unrecorded] = [[...recorded], [] as Unrecorded[]];
  for (const view of others) {
    const holder = holderOf(view);
    if (!holder || isImageId(holder.name)) continue;
    const [{ name }, { key }] = [holder, view];
    const digest = name.split("@").at(1);
    if (digest) images.push({ name, key, id: digest, digest });
    else unrecorded.push({ ...holder, key, namesake: known.get(fullName(name)) });
  }
  return { images, unrecorded };
}
