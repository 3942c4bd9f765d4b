import { typeName } from "@/lib/values/describe";
import { isInteger, toBigInt } from "@/lib/values/number";
import { children } from "@/lib/values/parts";
import { t, type Type } from "@/lib/values/type";
import type { Mapping, Sequence, Value } from "@/lib/values/value";
import { type Parameter, failFunction } from "./define";

/** Terraform blames some wrong arguments on the argument, and others on the whole call. */
type Blame = "argument" | "call";

const blamed = (blame: Blame, position: number): number | undefined => (blame === "argument" ? position : undefined);

/** Converted to the type, but left a value, which may be unknown or flagged. */
export const valueOf = (type: Type): Parameter<Value> => ({ type, read: (value) => value });

export const anything: Parameter<Value> = { ...valueOf(t.dynamic), nullable: true };

export function oneOf<V extends Value = Value>(kinds: readonly Type["kind"][], blame: Blame): Parameter<V> {
  return {
    type: t.dynamic,
    read: (value) => value as V,
    check(type, position) {
      if (kinds.includes(type.kind)) return;
      failFunction(`a ${kinds.join(" or ")} is required, but this is ${typeName(type)}`, blamed(blame, position));
    },
  };
}

export const ordered = (blame: Blame): Parameter<Sequence> => oneOf(["list", "tuple"], blame);
export const sequence = (blame: Blame): Parameter<Sequence> => oneOf(["list", "set", "tuple"], blame);
export const mapping = (blame: Blame): Parameter<Mapping> => oneOf(["map", "object"], blame);

export const unconvertedString = oneOf<Extract<Value, { kind: "string" }>>(["string"], "argument");

export const bigInteger = (blame: Blame): Parameter<bigint> => ({
  type: t.number,
  read: (value, position) =>
    value.kind === "number" && isInteger(value.value)
      ? toBigInt(value.value)
      : failFunction("a whole number is required", blamed(blame, position)),
});

export const integer = (blame: Blame): Parameter<number> => ({
  type: t.number,
  read(value, position) {
    const whole = bigInteger(blame).read(value, position);
    return BigInt.asIntN(64, whole) === whole
      ? Number(whole)
      : failFunction("the number is too large", blamed(blame, position));
  },
});

export const strings = (blame: Blame): Parameter<string[]> => ({
  type: t.list(t.string),
  read: (value, position) =>
    children(value).map((item, index) =>
      item.kind === "string" ? item.value : failFunction(`element ${index} is null`, blamed(blame, position)),
    ),
});
