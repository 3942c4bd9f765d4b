import { randomBytes } from "node:crypto";
import type { Provider } from "@/lib/engine/provider";
import { computed, optional, optionalComputed } from "@/lib/providers/sdk/fields";
import { defineProvider } from "@/lib/providers/sdk/provider";
import { defineDataSource, defineResource } from "@/lib/providers/sdk/resource";
import { triggers } from "@/lib/providers/sdk/triggers";
import { t } from "@/lib/values/type";

const randomDigits = (): string => String(randomBytes(8).readBigUInt64BE() >> 1n);

const resource = defineResource({
  schema: { id: computed(t.string), triggers },
  create: () => ({ id: randomDigits() }),
});

const dataSource = defineDataSource({
  schema: {
    id: computed(t.string),
    inputs: optional(t.map(t.string)),
    outputs: { ...computed(t.map(t.string)), copyOf: "inputs" },
    random: computed(t.string),
    has_computed_default: { ...optionalComputed(t.string), default: "default" },
  },
  read: (_client, { inputs }) => ({ id: "static", outputs: inputs, random: randomDigits() }),
});

export const nullProvider = (): Provider =>
  defineProvider({
    version: "3.3.0",
    resources: { null_resource: resource },
    dataSources: { null_data_source: dataSource },
  });
