import type { ResourceChange } from "@/lib/engine/plan/changes";
import { fullName, isImageId } from "@/lib/providers/docker/image/reference";
import { textAt } from "@/lib/review/findings/detector";
import { isConcealed, SECRET_TEXT } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { imageOf, madeBy, needsOf } from "./needs";

/** An image that a plan names. It has neither an id nor a digest if the plan did not ask, or could not tell. */
export type PlannedImage = Readonly<{
  name: string;
  id?: string;
  digest?: string;
  /** The apply gives it to a resource that does not have it yet. */
  isNeeded?: boolean;
}>;

/** What a run would ship besides its files, in a form that can be compared between workspaces. */
export type Artifacts = Readonly<{ images: readonly PlannedImage[] }>;

/** The images of a plan, each once. One that the plan builds comes from its files, and is left out. */
export function artifactsOf(changes: readonly ResourceChange[]): Artifacts {
  const [made, needed] = [madeBy(changes), new Set(needsOf(changes).map(({ change }) => change))];
  // A container that takes its image from a docker_image is covered by that resource.
  const managed = new Set(
    changes
      .filter(({ address }) => address.mode === "managed" && address.type === "docker_image")
      .flatMap(({ after }) => ["id", "image_id", "repo_digest"].map((attribute) => textAt(after, attribute))),
  );
  const images = changes.flatMap((change): PlannedImage | [] => {
    const [need] = imageOf(change);
    if (!need) return change.image ? { name: change.image.name, isNeeded: true } : [];
    const { name, path } = need;
    if (made.has(fullName(name)) || (change.address.type !== "docker_image" && managed.has(name))) return [];
    const isNeeded = needed.has(change);
    if (isConcealed(valueAt(change.after, path)!)) return { name: SECRET_TEXT, isNeeded };
    const digest = change.image?.digest ?? name.split("@").at(1);
    return { name, id: isImageId(name) ? name : change.image?.id, digest, isNeeded };
  });
  return { images: [...new Map(images.map((image) => [JSON.stringify(image), image])).values()] };
}
