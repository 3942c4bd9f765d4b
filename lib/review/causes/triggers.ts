import { type InstanceAddress, modulePrefix, resourceName } from "@/lib/config/addresses/address";
import { formatKey, stepKey } from "@/lib/config/addresses/pattern";
import { staticTraversal } from "@/lib/config/blocks/constants";
import { resolveReference } from "@/lib/config/graph/references";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { withKnownKeys } from "@/lib/engine/plan/imports";
import { alters } from "@/lib/engine/plan/progress";
import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import { bind } from "@/lib/engine/walk/scope";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { differs, partAt } from "./pairs";

export type Trigger = Readonly<{ change: ResourceChange; span: Span }>;

/** Files each change that can pull a trigger under its instance, and the first of each block under that. */
export function triggerIndex(changes: readonly ResourceChange[]): ReadonlyMap<string, ResourceChange> {
  const index = new Map<string, ResourceChange>();
  for (const change of changes.filter(({ action }) => alters(action)).reverse()) {
    const block = modulePrefix(change.address.module) + resourceName(change.address);
    index.set(block, change).set(block + formatKey(change.address.key), change);
  }
  return index;
}

/** The entries of an instance's `replace_triggered_by` that this plan sets off. */
export function pulledTriggers(
  evaluator: LazyEvaluator,
  index: ReadonlyMap<string, ResourceChange>,
  address: InstanceAddress,
): Trigger[] {
  const module = evaluator.moduleAt(address.module);
  const node = module && evaluator.node(module, resourceName(address));
  if (!module || node?.kind !== "resource") return [];
  const scope = bind(evaluator.scope(module, node), evaluator.repeats(module, node.name).get(address.key)?.binding);
  return node.resource.replaceTriggeredBy.flatMap((trigger) => {
    const reference = unlessInvalid(() =>
      resolveReference(staticTraversal(withKnownKeys(trigger, scope).reference), module.module, {}),
    );
    if (!reference) return [];
    const steps = reference.rest.map(stepKey);
    const key = reference.rest[0]?.kind === "index" ? steps.shift() : undefined;
    const change = index.get(module.prefix + reference.name + formatKey(key));
    const isPulled =
      change && (steps.length === 0 || differs([partAt(change.before, steps), partAt(change.after, steps)]));
    return isPulled ? [{ change, span: trigger.span }] : [];
  });
}
