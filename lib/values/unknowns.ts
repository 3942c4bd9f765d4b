import { isKnown } from "./compare";
import { mapChildren } from "./parts";
import { nullOf, type Value } from "./value";

/** The value with a null in place of each unknown. */
export const withoutUnknowns = (value: Value): Value =>
  isKnown(value) ? value : value.kind === "unknown" ? nullOf(value.type) : mapChildren(value, withoutUnknowns);
