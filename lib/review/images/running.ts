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

export type RunningImages = Readonly<{
  images: readonly (TaggedImage & Keyed)[];
  /** The resources whose image only their host knows, such as those that release 0.1.0 made. */
  unrecorded: readonly (TagHolder & Keyed)[];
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
  // A job that removes its container leaves no record, but the plan pinned its image.
  const pinned = planned.flatMap(({ name, digest, id = digest }) => (id ? { name, id, digest } : []));
  const known = new Map([...pinned, ...recorded].map((image) => [fullName(image.name), image]));
  const [images, unrecorded] = [[...recorded], [] as (TagHolder & Keyed)[]];
  for (const view of others) {
    const holder = holderOf(view);
    if (!holder || isImageId(holder.name)) continue;
    const [{ name }, { key }] = [holder, view];
    const digest = name.split("@").at(1);
    const found = digest ? { id: digest, digest } : known.get(fullName(name));
    if (found) images.push({ ...found, name, key });
    else unrecorded.push({ ...holder, key });
  }
  return { images, unrecorded };
}
