import type { GraphNode } from "@/lib/config/graph/nodes";
import { type Inputs, LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { ModuleInstance } from "@/lib/engine/walk/scope";
import type { Value } from "@/lib/values/value";
import { isUntouched } from "./untouched";

// `plantimestamp()` gave some other time then. Which one does not matter.
const EARLIER = "1970-01-01T00:00:00Z";

/** Evaluates as an earlier run did, and takes from a later evaluator each local that cannot differ. */
export class EarlierEvaluator extends LazyEvaluator {
  constructor(
    inputs: Inputs,
    objectAt: (key: string) => Value | undefined,
    private readonly later: LazyEvaluator,
  ) {
    const { workings } = later;
    const isSameSource = inputs.configuration === later.inputs.configuration;
    super(inputs, objectAt, EARLIER, isSameSource && workings?.holdFor(inputs) ? workings : undefined);
  }

  protected override known(module: ModuleInstance, old: GraphNode): Value | undefined {
    const known = super.known(module, old);
    if (known || old.kind !== "local") return known;
    const { later } = this;
    const twin = later.moduleAt(module.steps);
    const now = twin && later.node(twin, old.name);
    if (!twin || now?.kind !== "local") return undefined;
    const scopes = [this.scope(module, old), later.scope(twin, now)] as const;
    const isSame = isUntouched([old.local.value, now.local.value], scopes, later instanceof EarlierEvaluator);
    return isSame ? later.value(twin, old.name) : undefined;
  }
}
