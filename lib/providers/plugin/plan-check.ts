import { type BlockSchema, innerSchema, own } from "@/lib/engine/schema/schema";
import { isKnown, sameValue } from "@/lib/values/compare";
import { children } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import type { Path, Value } from "@/lib/values/value";

type Trio = Readonly<{ prior?: Value; config: Value; planned?: Value }>;

const stepsOf = (value: Value): Path => ("entries" in value ? [...value.entries.keys()] : [...children(value).keys()]);

const below = ({ prior, config, planned }: Trio, step: string | number): Trio => ({
  prior: prior && valueAt(prior, [step]),
  config: valueAt(config, [step])!,
  planned: planned && valueAt(planned, [step]),
});

function first(trio: Trio, check: (trio: Trio, step: string | number) => Path | undefined): Path | undefined {
  for (const step of stepsOf(trio.config)) {
    const path = check(below(trio, step), step);
    if (path) return [step, ...path];
  }
  return undefined;
}

/** Where a plan has something other than what was configured, or what was there before, if anywhere. */
export function unfaithfulPath(schema: BlockSchema, whole: Trio): Path | undefined {
  return first(whole, (trio, name) => {
    const { prior, config, planned } = trio;
    const [attribute, inner] = [own(schema.attributes, String(name)), innerSchema(schema, String(name))];
    if (!planned) return [];
    if (sameValue(config, planned) || attribute?.writeOnly) return undefined;
    if (config.kind === "null") return attribute?.computed ? undefined : [];
    if (attribute && prior && prior.kind !== "null" && sameValue(prior, planned)) return undefined;
    if (!inner || config.kind !== planned.kind) return [];
    if (inner.nesting === "single") return unfaithfulPath(inner, trio);
    // A set's elements cannot be paired, and unknown ones may turn out equal.
    if (config.kind === "set" && !(isKnown(config) && isKnown(planned))) return undefined;
    if (children(config).length !== children(planned).length) return [];
    return config.kind === "set" ? undefined : first(trio, (block) => unfaithfulPath(inner, block));
  });
}
