import type { ResourceChange } from "@/lib/engine/plan/changes";
import { isKnown } from "@/lib/values/compare";
import type { Path } from "@/lib/values/value";
import { both, differingSteps, type Pair, partAt } from "./pairs";

/** `needsCause` is false for what may just be the provider's doing, such as a default that a new object starts from. */
export type ChangedPart = Readonly<{ attribute: string; paths: readonly Path[]; needsCause: boolean }>;

/** The attributes that really change, those that force a replacement first. One that merely becomes unknown does not. */
export function changedParts({ before, after, replacePaths, configured, action }: ResourceChange): ChangedPart[] {
  const forcing = new Set(replacePaths.map(([name]) => name));
  const parts = differingSteps([before, after]).flatMap((step): ChangedPart[] => {
    const attribute = String(step);
    const values: Pair<typeof before> = both([before, after], (side) => partAt(side, [attribute]));
    if (!forcing.has(attribute) && !configured.includes(attribute) && !isKnown(values[1])) return [];
    // `ignore_changes` can hold one key of a map still.
    const keys = values.every(({ kind }) => kind === "map") ? differingSteps(values) : [];
    const paths = keys.length > 0 ? keys.map((key) => [attribute, key]) : [[attribute]];
    const needsCause = forcing.has(attribute) || (action === "update" && configured.includes(attribute));
    return [{ attribute, paths, needsCause }];
  });
  return parts.sort((one, other) => Number(forcing.has(other.attribute)) - Number(forcing.has(one.attribute)));
}
