import type { Redactor } from "@/lib/secrets/redact";
import type { Redacted } from "@/lib/secrets/redacted";
import { sensitive } from "@/lib/values/flags";
import { string } from "@/lib/values/value";
import type { MaskedPlan } from "./masked-plan";

function withTextsOf(value: Redacted, other: Redacted | undefined, redact: Redactor): Redacted {
  if (!other) return value;
  if (value.kind === "secret" && other.kind === "string") {
    const hidden = redact.value(sensitive(string(other.text)));
    return hidden.kind === "secret" && hidden.hash === value.hash ? other : value;
  }
  if ("items" in value && "items" in other)
    return { ...value, items: value.items.map((item, at) => withTextsOf(item, other.items[at], redact)) };
  return "entries" in value && "entries" in other
    ? { ...value, entries: reconcileAll(value.entries, other.entries, redact) }
    : value;
}

function reconcileAll(
  values: MaskedPlan["variables"],
  others: MaskedPlan["variables"],
  redact: Redactor,
): MaskedPlan["variables"] {
  const byName = new Map(others);
  return values.map(([name, value]) => [name, withTextsOf(value, byName.get(name), redact)]);
}

/** A text that one plan keeps and the other only hashes has not changed, so both get it. */
export const reconciled = (plan: MaskedPlan, other: MaskedPlan, redact: Redactor): MaskedPlan => ({
  ...plan,
  variables: reconcileAll(plan.variables, other.variables, redact),
  results: reconcileAll(plan.results, other.results, redact),
});
