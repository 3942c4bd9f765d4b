import { groupBy } from "@/lib/collections/maps";
import type { ImagePin, ResourceChange } from "@/lib/engine/plan/changes";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import { fullName } from "@/lib/providers/docker/image/reference";
import type { TaggedImage } from "@/lib/providers/docker/image/tags";
import { listed } from "@/lib/review/findings/detector";
import { recordKey } from "@/lib/state/state";
import type { OffRecord, RecordedImages } from "./pin";

/** A pin, with the addresses of the changes that it is for. */
export type PinView = ImagePin & Readonly<{ addresses: readonly string[] }>;

export function describePin({ name, id, digest, isRecorded, unresolved }: ImagePin): string {
  if (unresolved)
    return `No digest is known for ${name}, so the apply takes whatever that means by then. ${unresolved}`;
  if (!id && !digest) return `The registry does not offer ${name}, or wants a login. Plan again once it can be had.`;
  const image = digest ? `${name}@${digest}` : `${name} (image ${id})`;
  const recorded = isRecorded ? " It is the image that was recorded." : "";
  return (id ? `Uses ${image}, which the host has.` : `Pulls ${image}.`) + recorded;
}

export function viewPins(changes: readonly ResourceChange[]): PinView[] {
  const pinned = changes.filter(({ image }) => image);
  const alike = groupBy(pinned, ({ image }) => describePin(image!));
  return Array.from(alike.values(), (all) => ({ ...all[0].image!, addresses: all.map(recordKey) }));
}

const LOST = "That image can no longer be had under this name.";

const notBack = (keys: readonly string[], { name, id, digest }: TaggedImage, why: string): Diagnostic =>
  warning(undefined, `${name} does not come back as it was`, `${listed(keys)} had ${digest ?? id}. ${why}`);

/** For the resources that stay as they are, for want of their recorded image. */
export const strandedWarnings = (stranded: readonly OffRecord[]): Diagnostic[] =>
  Array.from(groupBy(stranded, ({ image }) => image.name + image.id).values(), (all) =>
    notBack(
      all.map(({ key }) => key),
      all[0].image,
      `${LOST} The present one stays.`,
    ),
  );

function lostImages(changes: readonly ResourceChange[], recorded: RecordedImages): Diagnostic[] {
  const lost = changes.flatMap((change) => {
    const [now, then] = [change.image, recorded.get(recordKey(change))];
    if (!now || !then || fullName(now.name) !== fullName(then.name)) return [];
    const isSame = now.id === then.id || (now.digest !== undefined && now.digest === then.digest);
    return isSame ? [] : { key: recordKey(change), now, then };
  });
  return Array.from(groupBy(lost, ({ then }) => then.name + then.id).values(), (all) => {
    const [{ now, then }] = all;
    const why = now.isRecorded ? "A tag means one image on a host, and another resource recorded another." : LOST;
    return notBack(
      all.map(({ key }) => key),
      then,
      `${why} ${describePin(now)}`,
    );
  });
}

/** Warns of each image that an approval does not cover, and of each recorded one that does not come back. */
export function imageWarnings(changes: readonly ResourceChange[], recorded: RecordedImages): Diagnostic[] {
  const open = viewPins(changes).filter(({ unresolved }) => unresolved);
  return [
    ...lostImages(changes, recorded),
    ...open.map((pin) =>
      warning(undefined, "An approval does not cover this image", `${listed(pin.addresses)}: ${describePin(pin)}`),
    ),
  ];
}
