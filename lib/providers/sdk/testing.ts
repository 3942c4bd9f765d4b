import { blockType } from "@/lib/engine/schema/schema";
import { fromJson, toJson } from "@/lib/values/json";
import { object } from "@/lib/values/value";

const context = {
  signal: new AbortController().signal,
  key: "",
  progress() {},
  warn() {},
  async intend() {},
  makeWay: async () => false,
  async identify() {},
};

/** Drives one resource type as the engine would. A configuration is JSON; `values` adds attributes that are Values. */
export function driver(provider, type) {
  const objectType = blockType(provider.schema.resources[type]);
  function configOf(json, values = {}) {
    const { entries } = fromJson(json, objectType);
    return object([...entries, ...Object.entries(values)]);
  }
  const plan = (json, prior, values) => provider.planChange(type, { prior, config: configOf(json, values) }, context);
  return {
    plan,
    problems: (json) => provider.validate("managed", type, configOf(json)),
    apply: async (json, prior) => provider.applyChange({ type, prior, planned: await plan(json, prior) }, context),
    async created(json) {
      return toJson((await this.apply(json)).value);
    },
    read: (prior) => provider.read(type, prior, context),
    destroy: (prior) => provider.applyChange({ type, prior }, context),
    import: async (id) => toJson((await provider.import(type, id, context)).value),
  };
}
