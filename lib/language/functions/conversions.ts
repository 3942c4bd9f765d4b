import { onlyConcealed, ownFlags, sensitive, withFlags } from "@/lib/values/flags";
import { mapChildren, someValue } from "@/lib/values/parts";
import { t, type Type } from "@/lib/values/type";
import { nullOf, unknown, type Value } from "@/lib/values/value";
import { convertArgument, fn, type TerraformFunction } from "./define";
import { anything } from "./parameters";

const onValue = (change: (value: Value) => Value | boolean): TerraformFunction =>
  fn({ value: anything }, t.dynamic, ({ value }) => change(value), { unknowns: "any", flags: "manual" });

const to = (type: Type): TerraformFunction =>
  onValue((value) => {
    const converted = convertArgument(value, type, 0);
    return value.kind === "unknown" ? withFlags(unknown(type), value) : converted;
  });

function nonsensitive(value: Value): Value {
  const { sensitive, ...rest } = value;
  return value.kind === "set" ? withFlags(onlyConcealed(value), { ephemeral: ownFlags(value).ephemeral }) : rest;
}

function ephemeralAsNull(value: Value): Value {
  if (!someValue(value, (inner) => inner.ephemeral === true)) return value;
  if (!ownFlags(value).ephemeral) return mapChildren(value, ephemeralAsNull);
  return withFlags(value.kind === "unknown" ? unknown(value.type) : nullOf(value.type), {
    sensitive: ownFlags(value).sensitive,
  });
}

export const conversionFunctions = {
  tostring: to(t.string),
  tonumber: to(t.number),
  tobool: to(t.bool),
  tolist: to(t.list(t.dynamic)),
  toset: to(t.set(t.dynamic)),
  tomap: to(t.map(t.dynamic)),
  sensitive: onValue(sensitive),
  nonsensitive: onValue(nonsensitive),
  issensitive: onValue((value) => ownFlags(value).sensitive || (value.kind === "unknown" && unknown(t.bool))),
  ephemeralasnull: onValue(ephemeralAsNull),
};
