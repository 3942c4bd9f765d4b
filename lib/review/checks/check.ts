import type { ResourceChange } from "@/lib/engine/changes";
import type { Finding } from "@/lib/review/finding";
import { SECRET_TEXT } from "@/lib/review/redacted";
import { withFlags } from "@/lib/values/flags";
import { formatNumber } from "@/lib/values/number";
import { valueAt } from "@/lib/values/path";
import { children, type Path, type Value } from "@/lib/values/value";

export type Remark = Readonly<{ message: string; fix: string }>;

/** Checks see real values, so that a secret cannot hide a danger. A value that is not yet known raises nothing. */
export type Check = Readonly<{
  code: string;
  severity: Finding["severity"];
  inspect(change: ResourceChange): Remark[];
}>;

/** A known string, number or bool as text. */
export function textAt(value: Value, ...path: Path): string | undefined {
  const found = valueAt(value, path);
  if (!found || !("value" in found)) return undefined;
  return found.kind === "number" ? formatNumber(found.value) : String(found.value);
}

/** `textAt`, fit for a message. */
export const mention = (value: Value, ...path: Path): string =>
  valueAt(value, path)?.sensitive ? SECRET_TEXT : (textAt(value, ...path) ?? "(known after apply)");

export function itemsAt(value: Value, ...path: Path): Value[] {
  const found = valueAt(value, path);
  return found ? children(found).map((item) => withFlags(item, found)) : [];
}
