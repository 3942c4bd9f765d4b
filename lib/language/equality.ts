import { isKnown, sameValue } from "@/lib/values/compare";
import { children } from "@/lib/values/parts";
import { hasDynamic, innerTypes, sameType, type Type } from "@/lib/values/type";
import type { Value } from "@/lib/values/value";
import { bounds, isNotNull } from "./unknowns";

/** Terraform's `==`, which converts nothing. Undefined if the answer is not yet known. */
export function equals(a: Value, b: Value): boolean | undefined {
  if (a.kind === "unknown") return b.kind !== "unknown" && rulesOut(a, b) ? false : undefined;
  if (b.kind === "unknown") return equals(b, a);
  if (a.kind === "null" || b.kind === "null") return a.kind === b.kind;
  if (a.kind !== b.kind) return false;
  if (isKnown(a) && isKnown(b)) return sameType(a.type, b.type) && sameValue(a, b);
  if (!sameType(a.type, b.type)) return conforms(a.type, b.type) || conforms(b.type, a.type) ? undefined : false;
  if (a.kind === "set" || hasDynamic(a.type)) return undefined;
  const [left, right] = [children(a), children(b)];
  if (left.length !== right.length || !sameKeys(a, b)) return false;
  for (const [index, item] of left.entries()) {
    const result = equals(item, right[index]);
    if (result !== true) return result;
  }
  return true;
}

const sameKeys = (a: Value, b: Value): boolean =>
  !("entries" in a && "entries" in b) || [...a.entries.keys()].every((key) => b.entries.has(key));

/** Whether the type fits once each `dynamic` in the pattern is known. */
function conforms(type: Type, pattern: Type): boolean {
  if (pattern.kind === "dynamic") return true;
  const [given, wanted] = [innerTypes(type), innerTypes(pattern)];
  if (type.kind !== pattern.kind || given.length !== wanted.length) return false;
  if (type.kind !== "object" || pattern.kind !== "object")
    return given.every((inner, at) => conforms(inner, wanted[at]));
  return [...type.attributes].every(
    ([name, inner]) => pattern.attributes.has(name) && conforms(inner, pattern.attributes.get(name)!),
  );
}

function rulesOut(pending: Extract<Value, { kind: "unknown" }>, known: Value): boolean {
  if (known.kind === "null") return isNotNull(pending);
  if (!conforms(known.type, pending.type)) return true;
  if (known.kind === "string") return !known.value.startsWith(pending.facts?.prefix ?? "");
  if (!pending.facts || (known.kind !== "number" && !("element" in known.type))) return false;
  const [allowed, actual] = [bounds(pending), bounds(known)];
  return actual.max < allowed.min || actual.min > allowed.max;
}
