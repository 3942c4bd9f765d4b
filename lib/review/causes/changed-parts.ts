import type { ResourceChange } from "@/lib/engine/plan/changes";
import { isKnown } from "@/lib/values/compare";
import type { Path } from "@/lib/values/value";
import { differingSteps, partAt } from "./pairs";

/** `needsCause` is false for what may just be the provider's doing, such as a default that a new object starts from. */
export type ChangedPart = Readonly<{ attribute: string; paths: readonly Path[]; needsCause: boolean }>;

/** The attributes that really change, those that force a replacement first. One that merely becomes unknown does not. */
export function changedParts({ before, after, replacePaths, configured, action }: ResourceChange): ChangedPart[] {
  const forces = (attribute: string): boolean => replacePaths.some((path) => path[0] === attribute);
  const parts: ChangedPart[] = [];
  differingSteps([before, after]).forEach((step) => {
    const attribute = String(step);
    const now = partAt(after, [attribute]);
    if (!forces(attribute) && !configured.includes(attribute) && !isKnown(now)) return;
    // `ignore_changes` can hold one key of a map still.
    const old = now.kind === "map" && partAt(before, [attribute]);
    const keys = old && old.kind === "map" ? differingSteps([old, now]) : [];
    const paths = keys.length > 0 ? keys.map((key) => [attribute, key]) : [[attribute]];
    const needsCause = forces(attribute) || (action === "update" && configured.includes(attribute));
    parts.push({ attribute, paths, needsCause });
  });
  return parts.sort((one, other) => Number(forces(other.attribute)) - Number(forces(one.attribute)));
}
