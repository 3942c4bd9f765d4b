import { containsConcealed, isConcealed, sensitive } from "@/lib/values/flags";
import { children, mapChildren, someValue } from "@/lib/values/parts";
import { innerTypes, t, type Type } from "@/lib/values/type";
import { object, tuple, unknown, type Value } from "@/lib/values/value";

const hasAttributes = (type: Type): boolean => type.kind === "object" || innerTypes(type).some(hasAttributes);

/** An object's keys are part of its type. */
const hasSecretKeys = (value: Value): boolean =>
  someValue(value, ({ concealed, type }) => concealed === true && hasAttributes(type));

/** Puts an unknown in each secret's place. An expression then never gets a secret, so not even its errors can tell anything of one. */
export function veil(value: Value): Value {
  if (isConcealed(value)) return sensitive(unknown(hasSecretKeys(value) ? t.dynamic : value.type));
  if (!containsConcealed(value)) return value;
  if (!hasSecretKeys(value)) return mapChildren(value, veil);
  // The value's own type would still name the keys.
  const veiled = mapChildren(value, veil);
  return "entries" in veiled ? object(veiled.entries) : tuple(children(veiled));
}
