// Providers see no flags, so the engine puts them back on all that a provider returns.
import { groupBy, remember } from "@/lib/collections/maps";
import { sameValue } from "@/lib/values/compare";
import { conceal, containsConcealed, containsSensitive, markAt, sensitive, withFlags } from "@/lib/values/flags";
import { mapChildren, someValue, stepsInto } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { sortText } from "@/lib/values/set";
import type { Path, Value } from "@/lib/values/value";
import { type AttributeSchema, type BlockSchema, innerSchema, mapBlocks, own } from "./schema";

const secretive = new WeakMap<BlockSchema, boolean>();

const isSecret = ({ sensitive, concealed, nested }: AttributeSchema): unknown =>
  sensitive || concealed || (nested && hasSecrets(nested));

const hasSecrets = (schema: BlockSchema): boolean =>
  remember(
    secretive,
    schema,
    () => Object.values(schema.attributes).some(isSecret) || Object.values(schema.blocks ?? {}).some(hasSecrets),
  );

function withAttributeFlags(attribute: AttributeSchema, value: Value, block: Value): Value {
  const { concealed, copyOf, derivedFrom } = attribute;
  if (attribute.sensitive) return sensitive(value);
  if (value.kind === "null") return value;
  if (concealed) return markAt(value, concealed === true ? [[]] : concealed, conceal);
  const beside = (name: string): Value => valueAt(block, [name]) ?? value;
  // A flag on an unknown copy would cover all of it once it is known.
  if (copyOf) return value.kind === "unknown" ? value : inheritConcealed(value, beside(copyOf));
  return derivedFrom?.map(beside).some(containsConcealed) ? withFlags(value, { concealed: true }) : value;
}

/** Flags the attributes that the schema calls secret, and those that it says are made from a secret one. */
export function withSchemaFlags(schema: BlockSchema, value: Value): Value {
  // An attribute that is made from another is flagged only if that one is.
  if (!hasSecrets(schema) && !containsConcealed(value)) return value;
  return mapChildren(value, (child, name) => {
    const attribute = own(schema.attributes, String(name));
    const flagged = attribute ? withAttributeFlags(attribute, child, value) : child;
    const nested = !attribute?.sensitive && innerSchema(schema, String(name));
    return nested ? mapBlocks(nested, flagged, (block) => withSchemaFlags(nested, block)) : flagged;
  });
}

/** For an object that was imported, or came in a state file. */
export const withAdoptionFlags = (schema: BlockSchema, value: Value): Value =>
  mapChildren(value, (child, name) => {
    if (own(schema.attributes, String(name))?.concealedIfAdopted) return conceal(child);
    const nested = innerSchema(schema, String(name));
    return nested ? mapBlocks(nested, child, (block) => withAdoptionFlags(nested, block)) : child;
  });

/** Gives a function that copies one flag from a value to the same places in what a provider made of it. */
function inheriting(flag: "sensitive" | "concealed", mark: (value: Value) => Value) {
  const holdsFlag = (value: Value): boolean => someValue(value, (inner) => inner[flag] === true);
  return function inherit(value: Value, from: Value): Value {
    if (!holdsFlag(from)) return value;
    if (from[flag] || (value.kind !== from.kind && value.kind !== "null")) return mark(value);
    if (from.kind !== "set") return mapChildren(value, (child, step) => inherit(child, valueAt(from, [step]) ?? child));
    const alike = groupBy(from.items, sortText);
    const whole = from.items.find((item) => item[flag]);
    const flagged = whole ? [whole] : from.items.filter(holdsFlag);
    return mapChildren(value, (child) => {
      // An element with no twin may be a secret one that the provider has filled in.
      const twin = alike.get(sortText(child))?.find((item) => sameValue(item, child));
      return twin ? inherit(child, twin) : flagged.reduce(inherit, child);
    });
  };
}

const inheritSensitive = inheriting("sensitive", sensitive);
export const inheritConcealed = inheriting("concealed", (value) => withFlags(value, { concealed: true }));

/** What a provider returns takes its flags from what it was given. */
export const inheritFlags = (value: Value, from: Value): Value =>
  containsConcealed(from) ? inheritConcealed(inheritSensitive(value, from), from) : value;

/** As a state record lists them: Terraform's paths, and within a set those of the elements too. */
export function recordedPaths(value: Value): Path[] {
  if (value.sensitive) return [[]];
  if (!containsSensitive(value)) return [];
  const inner = stepsInto(value).flatMap(([step, child]) => recordedPaths(child).map((path) => [step, ...path]));
  return value.kind === "set" ? [[], ...inner] : inner;
}
