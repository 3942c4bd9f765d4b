import { isKnown, sameValue } from "@/lib/values/compare";
import { set } from "@/lib/values/set";
import { list, nullOf, object, type Path, unknown, type Value } from "@/lib/values/value";
import { type BlockField, type Field, type Fields, fieldType, isBlock, mapFields, objectType } from "./fields";
import { attribute, fromPlain, itemsOf, toPlain } from "./plain";

/** `zeroIsUnset` is for providers that, like Docker's API, do not tell null from "", 0, false or an empty collection. */
export type Rules = Readonly<{ zeroIsUnset?: boolean }>;

function isZero(value: Value): boolean {
  if ("value" in value) return !value.value;
  if ("items" in value) return value.items.length === 0;
  return value.kind === "null" || (value.kind === "map" && value.entries.size === 0);
}

export const isUnset = (field: Field, value: Value): boolean =>
  isBlock(field) ? isZero(value) : value.kind === "null";

const fieldOf = (value: Value | undefined, name: string): Value => attribute(value, name) ?? nullOf();

/** Whether `next` asks for nothing that `prior` does not already have. */
function isEquivalent(field: Field, prior: Value, next: Value, rules: Rules): boolean {
  if (prior === next) return true;
  if (!isKnown(next)) return false;
  if (rules.zeroIsUnset && isZero(prior) && isZero(next)) return true;
  if (prior.kind === "null" || next.kind === "null") return prior.kind === next.kind;
  if (field.equivalent?.(toPlain(prior) as never, toPlain(next) as never)) return true;
  if (!isBlock(field)) return sameValue(prior, next);

  const isSameBlock = (one: Value, other: Value): boolean =>
    Object.entries(field.fields).every(([name, inner]) =>
      isEquivalent(inner, fieldOf(one, name), fieldOf(other, name), rules),
    );
  if (field.nesting === "single") return isSameBlock(prior, next);
  const [before, after] = [itemsOf(prior), itemsOf(next)];
  if (field.nesting === "list")
    return before.length === after.length && after.every((one, at) => isSameBlock(before[at], one));
  return (
    after.every((one) => before.some((other) => isSameBlock(other, one))) &&
    before.every((other) => after.some((one) => isSameBlock(other, one)))
  );
}

/** `next`, but with the prior spelling of every field that means the same. */
export const keepEquivalent = (fields: Fields, prior: Value, next: Value, rules: Rules): Value =>
  mapFields(fields, (name, field) => {
    const before = fieldOf(prior, name);
    const after = fieldOf(next, name);
    return isEquivalent(field, before, after, rules) ? before : after;
  });

/** The configuration with its defaults; what it leaves to the provider is as before, or unknown in a new object. */
export function planFields(fields: Fields, prior: Value | undefined, config: Value, rules: Rules): Value {
  return mapFields(fields, (name, field) => {
    const before = attribute(prior, name);
    const planned = planField(field, before, fieldOf(config, name), rules);
    return before && isEquivalent(field, before, planned, rules) ? before : planned;
  });
}

function planField(field: Field, prior: Value | undefined, config: Value, rules: Rules): Value {
  if (!isUnset(field, config)) return isBlock(field) ? planBlocks(field, prior, config, rules) : config;
  if (!isBlock(field) && field.default !== undefined) return fromPlain(field.default, field.type);
  if (!field.computed && !field.filledIn) return config;
  const isLeftOver = prior && !isZero(prior) && field.isDefault?.(toPlain(prior) as never) === false;
  if (prior && !isLeftOver) return prior;
  return field.computed ? unknown(fieldType(field)) : config;
}

function planBlocks(field: BlockField, prior: Value | undefined, config: Value, rules: Rules): Value {
  const plan = (block: Value, before?: Value): Value =>
    block.kind === "unknown" ? block : planFields(field.fields, before, block, rules);
  if (config.kind === "unknown" || field.nesting === "single") return plan(config, prior);
  const element = objectType(field.fields);
  const before = itemsOf(prior);
  if (field.nesting === "list")
    return list(
      element,
      itemsOf(config).map((block, at) => plan(block, before[at])),
    );

  // An element of a set has no identity but its content, so it continues a prior one only if nothing differs.
  const unchanged = (block: Value): Value | undefined => before.find((old) => sameValue(old, plan(block, old)));
  return set(
    element,
    itemsOf(config).map((block) => unchanged(block) ?? plan(block)),
  );
}

/** Where `planned` differs from `prior` in a way that needs a new object. A set, having no positions, is one path. */
export function replacePaths(
  fields: Fields,
  prior: Value | undefined,
  planned: Value | undefined,
  rules: Rules,
): Path[] {
  const changed = Object.keys(fields).filter((name) => attribute(prior, name) !== attribute(planned, name));
  return changed.flatMap((name): Path[] => {
    const [field, before, after] = [fields[name], fieldOf(prior, name), fieldOf(planned, name)];
    if (!forcesReplacement(field) || isEquivalent(field, before, after, rules)) return [];
    if (isKnown(after) && field.changesInPlace?.(toPlain(before) as never, toPlain(after) as never)) return [];
    if (!isBlock(field) || field.nesting !== "list" || after.kind === "unknown") return [[name]];

    const [old, next] = [itemsOf(before), itemsOf(after)];
    const inner = Array.from({ length: Math.max(old.length, next.length) }, (_, at) =>
      replacePaths(field.fields, old[at], next[at], rules).map((path) => [name, at, ...path]),
    ).flat();
    return field.forcesReplacement && (old.length !== next.length || inner.length === 0) ? [[name], ...inner] : inner;
  });
}

const forcesReplacement = (field: Field): boolean =>
  field.forcesReplacement ?? (isBlock(field) && Object.values(field.fields).some(forcesReplacement));

/** What was planned, with each unknown taken from what was found. An apply thus never contradicts its plan. */
export function completePlanned(planned: Value, found: Value | undefined): Value {
  if (isKnown(planned)) return planned;
  if (planned.kind === "object") {
    return object(
      Array.from(planned.entries, ([name, item]) => [name, completePlanned(item, attribute(found, name))] as const),
    );
  }
  if (planned.kind === "list" && planned.type.kind === "list") {
    return list(
      planned.type.element,
      planned.items.map((item, at) => completePlanned(item, itemsOf(found)[at])),
    );
  }
  return found && isKnown(found) ? found : nullOf(planned.type);
}
