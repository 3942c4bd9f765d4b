import { groupBy } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { recordKey } from "@/lib/state/state";
import type { Causes } from "./cause";
import { CauseFinder, type CauseInputs, type Found } from "./cause-finder";

/** Why each update, replacement and unknown value of a plan comes about, and why `count` or `for_each` drops an instance. */
export function findCauses(inputs: CauseInputs): Causes {
  const { plan, now } = inputs;
  if (plan.options && plan.options.mode !== "normal") return {};
  const finder = new CauseFinder(inputs);
  const byBlock = groupBy(plan.changes, ({ address }) => blockAddress(address));

  // In the graph's order, each answer that is needed is there already, however long a chain is.
  const found = new Map<ResourceChange, Found[]>();
  for (const block of now.graph.keys()) {
    for (const change of byBlock.get(block) ?? [])
      found.set(
        change,
        unlessTooDeep(() => finder.causesOf(change)),
      );
  }
  return Object.fromEntries(
    plan.changes.flatMap((change) => {
      const causes = (found.get(change) ?? []).map(({ kind, origin, sentence, location, path, attribute }) => ({
        kind,
        origin,
        sentence,
        location,
        path,
        attribute,
      }));
      return causes.length > 0 ? [[recordKey(change), causes]] : [];
    }),
  );
}

/** Thousands of locals in a row are more than the stack holds. That must not cost the plan. */
function unlessTooDeep(explain: () => Found[]): Found[] {
  try {
    return explain();
  } catch (thrown) {
    if (!(thrown instanceof RangeError)) throw thrown;
    return [
      {
        attribute: "",
        origin: "unknown",
        kind: "unknown",
        sentence: "of a chain of references too long to follow",
        path: [],
      },
    ];
  }
}
