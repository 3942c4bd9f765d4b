import { withFlags } from "./flags";
import type { Path, Value } from "./value";

/** Undefined where the path leads nowhere. The result bears the flags of all that it lies within. */
export function valueAt(value: Value, path: Path): Value | undefined {
  let current = value;
  for (const step of path) {
    const next =
      typeof step === "number"
        ? "items" in current && current.items[step]
        : "entries" in current && current.entries.get(step);
    if (!next) return undefined;
    current = withFlags(next, current);
  }
  return current;
}
