import type { InstanceKey } from "@/lib/config/addresses/pattern";
import type { Expansion, Repetition } from "@/lib/config/module";
import { fail } from "@/lib/hcl/diagnostic";
import { checkLimit } from "@/lib/hcl/limits";
import type { Span } from "@/lib/hcl/source";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { isKnown } from "@/lib/values/compare";
import { tryConvert } from "@/lib/values/convert";
import { typeName } from "@/lib/values/describe";
import { ownFlags, withFlags } from "@/lib/values/flags";
import { toJsNumber } from "@/lib/values/number";
import { t } from "@/lib/values/type";
import { nullOf, number, object, sortedObject, string, tuple, unknown, type Value } from "@/lib/values/value";

/** One turn of a `count` or a `for_each`. `binding` is the variable that it adds: `count` or `each`. */
export type Repeat = Readonly<{ key: InstanceKey; binding?: readonly [string, Value]; isKeyConcealed?: boolean }>;

const counted = (key: InstanceKey, index: Value): Repeat => ({ key, binding: ["count", object({ index })] });
const keyed = (key: InstanceKey, name: Value, value: Value): Repeat => ({
  key,
  binding: ["each", sortedObject(new Map<string, Value>().set("key", name).set("value", value))],
  isKeyConcealed: name.concealed,
});

function countRepeats(value: Value, span: Span): Repeat[] | undefined {
  const invalid = (detail: string): never => fail(span, "Invalid count argument", detail);
  const count = tryConvert(value, t.number) ?? fail(span, "Incorrect value type", "count takes a number.");
  if (value.ephemeral) invalid("count cannot depend on an ephemeral value.");
  if (count.kind === "unknown") return undefined;
  const length = count.kind === "number" ? toJsNumber(count.value) : NaN;
  if (!Number.isInteger(length) || length < 0) invalid("count takes a whole number, from 0 up.");
  checkLimit("instances", length, span);
  return Array.from({ length }, (_, index) => counted(index, number(index)));
}

function keyedRepeats(value: Value, span: Span, allowsLists: boolean): Repeat[] | undefined {
  const invalid = (detail: string): never => fail(span, "Invalid for_each argument", detail);
  const { sensitive, ephemeral } = ownFlags(value);
  if (sensitive || ephemeral) invalid("Its keys would show in addresses, so it cannot be sensitive or ephemeral.");
  if (value.kind === "null") invalid("for_each cannot be null. For no instances, use {}.");
  if (!["map", "object", "set", "dynamic", ...(allowsLists ? ["list", "tuple"] : [])].includes(value.type.kind)) {
    invalid(
      `for_each takes a map or a set of strings, and this is ${typeName(value.type)}. toset() makes a set of a list.`,
    );
  }
  const part = (inner: Value): Value => withFlags(inner, value);
  if ("entries" in value) return Array.from(value.entries, ([key, item]) => keyed(key, part(string(key)), part(item)));
  if (!("items" in value)) return undefined;
  if (value.kind !== "set") return value.items.map((item, index) => keyed(index, number(index), part(item)));
  if (!isKnown(value)) return undefined;
  return value.items.map(part).map((item) => {
    if (item.kind === "string") return keyed(item.value, item, item);
    if (allowsLists) return keyed(undefined, item, item);
    fail(span, "Invalid for_each set argument", "A set for for_each holds only strings, none of them null.");
  });
}

function enabledRepeats(value: Value, span: Span): Repeat[] | undefined {
  const invalid = (detail: string): never => fail(span, "Invalid enabled argument", detail);
  if (value.sensitive) invalid("A plan shows whether the block is enabled. If that is no secret, use nonsensitive().");
  if (value.ephemeral) invalid("enabled cannot depend on an ephemeral value.");
  const enabled =
    tryConvert(value, t.bool) ?? invalid(`enabled takes true or false, and this is ${typeName(value.type)}.`);
  if (enabled.kind === "unknown") return undefined;
  if (enabled.kind !== "bool") return invalid("enabled takes true or false, and this is null.");
  return enabled.value ? [{ key: undefined }] : [];
}

/** Undefined while the instances are not known. An `import` block may repeat over a list too. */
export function expand(expansion: Expansion | undefined, scope: Scope, allowsLists = false): Repeat[] | undefined {
  if (!expansion) return [{ key: undefined }];
  const { kind, expression } = expansion;
  const value = evaluate(expression, scope);
  if (kind === "enabled")
    return scope.phase === "validate" ? [{ key: undefined }] : enabledRepeats(value, expression.span);
  const repeats =
    kind === "count" ? countRepeats(value, expression.span) : keyedRepeats(value, expression.span, allowsLists);
  if (scope.phase !== "validate") return repeats;
  // Validation looks at one instance that stands for all.
  return [kind === "count" ? counted(undefined, unknown(t.number)) : keyed(undefined, unknown(t.string), unknown())];
}

export function failUnknown({ kind, expression }: Expansion): never {
  const detail =
    "Which instances there are depends on a value that is known only after apply. Work them out from values that " +
    "are known now, or first apply what they depend on, with -target.";
  fail(expression.span, `Invalid ${kind} argument`, detail);
}

export function failConcealedKey({ expression }: Expansion): never {
  const detail =
    "One of its keys is made from a secret, and would show in an address; nonsensitive() does not change that. Use a " +
    "map whose keys are plain names, as in nonsensitive(toset(keys(var.secrets))), or use count.";
  fail(expression.span, "Invalid for_each argument", detail);
}

/** What a reference to a whole block gives. One that is not enabled is null. */
export function gather(repetition: Repetition | undefined, keys: readonly Repeat[], values: readonly Value[]): Value {
  if (!repetition) return values[0] ?? nullOf();
  return repetition.kind === "count"
    ? tuple(values)
    : object(keys.map(({ key }, index) => [String(key), values[index]] as const));
}

/** What an address alone tells of an instance: `count.index` or `each.key`. */
export function repeatOf(key: InstanceKey): Repeat {
  if (key === undefined) return { key };
  return typeof key === "number" ? counted(key, number(key)) : keyed(key, string(key), unknown());
}
