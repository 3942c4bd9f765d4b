// Holds a promotion to the images that the workspace before runs.
import { groupBy } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import { fullName, isTag, parseReference, repositoryOf } from "@/lib/providers/docker/image/reference";
import type { TaggedImage } from "@/lib/providers/docker/image/tags";
import { creates, listed } from "@/lib/review/findings/detector";
import { recordKey } from "@/lib/state/state";
import { isConcealed } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { imageOf, isBuilt, madeBy, needsOf } from "./needs";
import type { OffRecord, RecordedImages } from "./pin";

/** Instances often have other keys in another workspace, so an image is found by its name too. */
export function promotedTo(changes: readonly ResourceChange[], promoted: RecordedImages): RecordedImages {
  const byName = new Map(Array.from(promoted.values(), (image) => [fullName(image.name), image]));
  return new Map(
    changes.flatMap(imageOf).flatMap(({ change, name }) => {
      const key = recordKey(change);
      const own = promoted.get(key);
      const image = own && fullName(own.name) === fullName(name) ? own : byName.get(fullName(name));
      return image && isTag(name) ? [[key, { ...image, isPromoted: true }] as const] : [];
    }),
  );
}

const warn = (keys: string[], summary: string, detail: string): Diagnostic[] =>
  keys.length > 0 ? [warning(undefined, summary, `${listed(keys)}: ${detail}`)] : [];

/** A name that holds a digest cannot be pinned to another, and a data source may have given it a newer one since. */
export function digestDiagnostics(changes: readonly ResourceChange[], promoted: RecordedImages): Diagnostic[] {
  const made = new Set(Array.from(madeBy(changes), repositoryOf));
  const tried = new Set(Array.from(promoted.values(), ({ digest }) => digest));
  const needed = new Set(needsOf(changes).map(({ change }) => change));
  const errors: Diagnostic[] = [];
  const others: string[] = [];
  for (const { change, path, name } of changes.flatMap(imageOf)) {
    const [key, { digest }] = [recordKey(change), parseReference(name)];
    if (!digest || made.has(repositoryOf(name))) continue;
    const there = promoted.get(key);
    if (isConcealed(valueAt(change.after, path)!)) {
      if (needed.has(change)) others.push(key);
    } else if (
      needed.has(change) &&
      there?.digest &&
      there.digest !== digest &&
      repositoryOf(there.name) === repositoryOf(name)
    ) {
      const detail = `${key} would run ${name}, but the previous workspace runs ${there.digest}. Apply that digest there first, or give it by a promoted variable.`;
      errors.push({ severity: "error", summary: "The plan names another digest than the promoted one", detail });
    } else if (!tried.has(digest)) others.push(key);
  }
  const detail = "The previous workspace has no record of the digest that is named here.";
  return [...errors, ...warn(others, "A digest is not promoted", detail)];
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
