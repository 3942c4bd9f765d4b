import { skipped } from "@/lib/engine/execution";
import type { Stage } from "@/lib/engine/types";
import type { Purpose } from "@/lib/engine/walk/purpose";
import type { Value } from "@/lib/values/value";

type Visit = Purpose["visitInstance"];

/** Holds an instance back until those of its own block that it uses have succeeded. */
export function inTurns(order: readonly Stage[], visit: Visit): Visit {
  const awaited = new Map(order.flatMap(({ turns = {} }) => Object.entries(turns)));
  if (awaited.size === 0) return visit;
  const visits = new Map<string, Promise<Value>>();
  async function inTurn(...[instance]: Parameters<Visit>): Promise<Value> {
    // A walk begins all instances of a block in one go, so after this pause each has its entry.
    await Promise.resolve();
    const outcomes = await Promise.allSettled(
      (awaited.get(instance.key) ?? []).flatMap((key) => visits.get(key) ?? []),
    );
    if (outcomes.some(({ status }) => status === "rejected")) throw skipped();
    return visit(instance);
  }
  return (instance) => visits.set(instance.key, inTurn(instance)).get(instance.key)!;
}
