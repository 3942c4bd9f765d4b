import { stepKey } from "@/lib/config/addresses/pattern";
import type { Resource } from "@/lib/config/module";
import {
  type BlockSchema,
  innerSchema,
  isReadOnly,
  mapBlocks,
  type NestedBlockSchema,
  own,
} from "@/lib/engine/schema/schema";
import type { Step } from "@/lib/language/traversals";
import { sameValue } from "@/lib/values/compare";
import { withFlags } from "@/lib/values/flags";
import { children, mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import { set } from "@/lib/values/set";
import type { Type } from "@/lib/values/type";
import { map, nullOf, objectLike, tuple, unknown, type Value } from "@/lib/values/value";

// What the provider is asked to plan: pure functions of a schema, the prior object and the configuration.

/** Like `mapChildren`, for children whose type may change. */
function rebuild(value: Value, change: (child: Value, step: string | number) => Value): Value {
  if (value.kind === "object" && value.type.kind === "object") {
    const entries = value.entries;
    return withFlags(
      objectLike(value.type, (name) => change(entries.get(name)!, name)),
      value,
    );
  }
  const changed = mapChildren(value, change);
  if (changed.kind === "set" && "element" in changed.type)
    return withFlags(set(changed.type.element, changed.items), value);
  return changed.kind === "tuple" ? withFlags(tuple(changed.items), value) : changed;
}

function proposeBlocks(schema: NestedBlockSchema, prior: Value | undefined, config: Value): Value {
  if (schema.nesting === "single") return propose(schema, prior, config);
  if (schema.nesting !== "set")
    return rebuild(config, (block, step) => propose(schema, prior && valueAt(prior, [step]), block));
  // A set's elements have no identity, so one counts as the same if nothing but computed attributes differ.
  const candidates = prior ? [...children(prior)] : [];
  return rebuild(config, (block) => {
    const at = candidates.findIndex((other) => sameValue(propose(schema, other, block), other));
    return at < 0 ? block : candidates.splice(at, 1)[0];
  });
}

/** Whether a nested attribute holds something that only a configuration can have put there. */
function wasConfigured(schema: NestedBlockSchema, prior: Value): boolean {
  const isGiven = ([name, value]: [string, Value]): boolean => {
    const { computed, nested } = schema.attributes[name];
    return value.kind !== "null" && (!computed || (nested !== undefined && wasConfigured(nested, value)));
  };
  const objects = schema.nesting === "single" ? [prior] : children(prior);
  return objects.some((item) => item.kind === "object" && [...item.entries].some(isGiven));
}

/** The configuration, with the prior value of each computed attribute that it leaves unset. */
export function propose(schema: BlockSchema, prior: Value | undefined, config: Value): Value {
  if (prior?.kind !== "object") return config;
  return rebuild(config, (value, name) => {
    const [before, nested] = [prior.entries.get(String(name)), innerSchema(schema, String(name))];
    if (value.kind !== "null") return nested ? proposeBlocks(nested, before, value) : value;
    const attribute = own(schema.attributes, String(name));
    if (!before || !attribute?.computed) return value;
    return nested && attribute.optional && wasConfigured(nested, before) ? value : before;
  });
}

/** What a data source that cannot be read yet is known to hold. */
export function withUnknownResults(schema: BlockSchema, config: Value): Value {
  return mapChildren(config, (value, name) => {
    const nested = value.kind !== "null" && innerSchema(schema, String(name));
    if (nested) return mapBlocks(nested, value, (block) => withUnknownResults(nested, block));
    return value.kind === "null" && own(schema.attributes, String(name))?.computed ? unknown(value.type) : value;
  });
}

function asConfigured(schema: BlockSchema, prior: Value): Value {
  return rebuild(prior, (value, name) => {
    const [attribute, nested] = [own(schema.attributes, String(name)), innerSchema(schema, String(name))];
    if (attribute && isReadOnly(attribute)) return nullOf(attribute.type);
    return nested ? mapBlocks(nested, value, (block) => asConfigured(nested, block)) : value;
  });
}

/** An ignored key of a map stays or goes as it was, whether or not the configuration has it. */
function keepPriorKey(config: Value, element: Type, before: Value | undefined, key: string): Value {
  if (config.kind === "null" && !before) return config;
  const others = [...(config.kind === "map" ? config.entries : [])].filter(([other]) => other !== key);
  return withFlags(map(element, before ? [...others, [key, before]] : others), config);
}

/** As in Terraform, `.name` does not reach into a map, and a last `["name"]` on anything but a map ignores all of it. */
function keepPrior(config: Value, prior: Value | undefined, [step, ...rest]: readonly Step[]): Value {
  if (step === undefined || !prior) return prior ?? config;
  const key = stepKey(step);
  const before = valueAt(prior, [key]);
  if (rest.length === 0 && step.kind === "index" && typeof key === "string") {
    if (config.type.kind !== "map" || config.kind === "unknown") return prior;
    return keepPriorKey(config, config.type.element, before, key);
  }
  if ((step.kind === "attribute") !== (config.kind === "object")) return config;
  return rebuild(config, (child, name) => (name === key ? keepPrior(child, before, rest) : child));
}

/** The configuration as if what `ignore_changes` names had been written as it is now. */
export function ignoringChanges(
  schema: BlockSchema,
  ignored: Resource["ignoreChanges"],
  prior: Value,
  config: Value,
): Value {
  if (ignored !== "all" && ignored.length === 0) return config;
  const before = asConfigured(schema, prior);
  return ignored === "all" ? before : keepingIgnored(ignored, before, config);
}

export const keepingIgnored = (ignored: Resource["ignoreChanges"], prior: Value, value: Value): Value =>
  ignored === "all"
    ? prior
    : ignored.reduce(
        (result, { root, steps }) => keepPrior(result, prior, [{ kind: "attribute", name: root }, ...steps]),
        value,
      );
