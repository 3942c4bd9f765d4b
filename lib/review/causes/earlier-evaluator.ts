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
    super(inputs, objectAt, EARLIER);
  }

  override value(module: ModuleInstance, name: string): Value {
    if (module.values.has(name) || !name.startsWith("local.")) return super.value(module, name);
    const { later } = this;
    const twin = later.moduleAt(module.steps);
    const [old, now] = [this.node(module, name), twin && later.node(twin, name)];
    if (twin && old?.kind === "local" && now?.kind === "local") {
      const scopes = [this.scope(module, old), later.scope(twin, now)] as const;
      if (isUntouched([old.local.value, now.local.value], scopes, later instanceof EarlierEvaluator))
        module.values.set(name, later.value(twin, name));
    }
    return super.value(module, name);
  }
}
