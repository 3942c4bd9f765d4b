import type { Plan } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import { describeLimit, limitOf } from "@/lib/hcl/limits";
import { recordKey, type State } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { isJsonObject, type Json } from "@/lib/values/json";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";

/** About the length of its JSON. Counting stops once it is past `room`, as a value's parts may be shared many times over. */
function lengthOf(value: Value, room: number): number {
  if (value.kind === "string") return value.value.length;
  let length = 1;
  for (const [name, child] of "entries" in value ? value.entries : "items" in value ? value.items.entries() : []) {
    length += (typeof name === "string" ? name.length : 0) + 1 + lengthOf(child, room - length);
    if (length > room) break;
  }
  return length;
}

const isPastLimit = (json: Json | undefined): boolean => (JSON.stringify(json)?.length ?? 0) > limitOf("attribute");

function refuse(what: string): never {
  fail(undefined, "Limit exceeded", `${what} is too large. ${describeLimit("attribute")}`);
}

function check(what: () => string, value: Value, before: Value | undefined): void {
  const most = limitOf("attribute");
  if (lengthOf(value, most) > most && !(before && sameValue(value, before))) refuse(what());
}

/**
 * The server holds each value many times over, in plans, reviews and state. Only a plan is refused, and only for a value that
 * it brings: one that state has already stays, and so does one that an apply comes back with.
 */
export function checkValues({ changes, outputs, priorState, options }: Plan, stored: State): void {
  if (options.mode === "destroy") return;
  for (const change of changes) {
    if (change.action === "no-op" || !("entries" in change.after)) continue;
    for (const [name, value] of change.after.entries)
      check(() => `${recordKey(change)}.${name}`, value, valueAt(change.before, [name]));
  }
  for (const { name, before, after } of outputs) check(() => `The output ${name}`, after, before);
  for (const [key, { address, attributes }] of priorState.records) {
    if (address.mode !== "data" || !isJsonObject(attributes)) continue;
    const held = stored.records.get(key)?.attributes ?? null;
    for (const [name, json] of Object.entries(attributes)) {
      const isHeld = (): boolean => isJsonObject(held) && JSON.stringify(held[name]) === JSON.stringify(json);
      if (isPastLimit(json) && !isHeld()) refuse(`${key}.${name}`);
    }
  }
}
