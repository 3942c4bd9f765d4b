// Holds a promotion to the images that the workspace before runs.
import { groupBy } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import { fullName } from "@/lib/providers/docker/image/reference";
import type { TaggedImage } from "@/lib/providers/docker/image/tags";
import { creates, listed } from "@/lib/review/findings/detector";
import { recordKey } from "@/lib/state/state";
import { imageOf, isBuilt } from "./needs";
import type { OffRecord, RecordedImages } from "./pin";

/** Instances often have other keys in another workspace, so an image is found by its name too. */
export function promotedTo(changes: readonly ResourceChange[], promoted: RecordedImages): RecordedImages {
  const byName = new Map(Array.from(promoted.values(), (image) => [fullName(image.name), image]));
  return new Map(
    changes.flatMap(imageOf).flatMap(({ change, name }) => {
      const key = recordKey(change);
      const own = promoted.get(key);
      const image = own && fullName(own.name) === fullName(name) ? own : byName.get(fullName(name));
      return image ? [[key, { ...image, isPromoted: true }] as const] : [];
    }),
  );
}

type Lost = Readonly<{ key: string; image: TaggedImage; why?: string }>;

function cannotBeHad(all: readonly Lost[]): Diagnostic {
  const [{ image, why }] = all;
  const cause = image.digest
    ? "Neither this host nor the registry offers it. Push it again, or give this host a login for the registry."
    : "That image came from no registry, and this host does not have it. Push it to one, and run it from there.";
  const detail = `${listed(all.map(({ key }) => key))} must run ${image.name} as ${image.digest ?? image.id}. ${why ?? cause}`;
  return { severity: "error", summary: "The promoted image cannot be had", detail };
}

/** An error for each promoted image that the plan would not run, and a warning for each image that is not promoted. */
export function promotionDiagnostics(
  changes: readonly ResourceChange[],
  promoted: RecordedImages,
  stranded: readonly OffRecord[],
): Diagnostic[] {
  const lost: Lost[] = [...stranded];
  const [unpromoted, built]: string[][] = [[], []];
  for (const change of changes) {
    const [key, pin] = [recordKey(change), change.image];
    const image = promoted.get(key);
    if (isBuilt(change) && creates(change)) built.push(key);
    if (!pin || pin.isRecorded) continue;
    if (!image) unpromoted.push(key);
    else if (pin.id !== image.id && (!pin.digest || pin.digest !== image.digest))
      lost.push({ key, image, why: pin.unresolved });
  }
  const warn = (keys: string[], summary: string, detail: string): Diagnostic[] =>
    keys.length > 0 ? [warning(undefined, summary, `${listed(keys)}: ${detail}`)] : [];
  return [
    ...Array.from(groupBy(lost, ({ image }) => image.name + image.id).values(), cannotBeHad),
    ...warn(
      built,
      "An image is built again, not promoted",
      "The files are the same, but a build can give another image. To ship the very image that was tried, push it to a registry and name it by its tag.",
    ),
    ...warn(
      unpromoted,
      "An image is not promoted",
      "The previous workspace has no record of an image of that name, so this plan takes what the name means today.",
    ),
  ];
}
