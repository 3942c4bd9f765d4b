import { randomUUID } from "node:crypto";
import type { Provider, Stored } from "@/lib/engine/provider";
import { computed, optional } from "@/lib/providers/sdk/fields";
import { defineProvider } from "@/lib/providers/sdk/provider";
import { defineResource } from "@/lib/providers/sdk/resource";
import { isKnown, sameValue } from "@/lib/values/compare";
import { fromJson, type Json } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { nullOf, object, string, unknown } from "@/lib/values/value";
import { readLocalOutputs } from "./local-state";
import { type ReadOutputs, remoteState } from "./remote-state";

const data = defineResource({
  schema: {
    id: computed(t.string),
    input: optional(t.dynamic),
    output: { ...computed(t.dynamic), copyOf: "input" },
    triggers_replace: { ...optional(t.dynamic), forcesReplacement: true },
  },
  plan(_client, { prior, planned: { input } }) {
    if (typeof input === "symbol" || (prior && isKnown(input) && sameValue(prior.input, input))) return undefined;
    return { planned: { output: input.kind === "null" ? input : unknown(input.type) } };
  },
  create: (_client, { input }) => ({ id: randomUUID(), output: input }),
  update: (_client, { planned }) => ({ output: planned.input }),
  import: (_client, id) => ({ id }),
});

async function fromNullResource(
  _type: string,
  from: Readonly<{ type: string; attributes: Json }>,
): Promise<Stored | undefined> {
  if (from.type !== "null_resource") return undefined;
  const { id, triggers = null } = from.attributes as Readonly<{ id: string; triggers?: Json }>;
  return {
    value: object({
      id: string(id),
      input: nullOf(),
      output: nullOf(),
      triggers_replace: fromJson(triggers, t.dynamic),
    }),
  };
}

export const terraformProvider = (readOutputs: ReadOutputs = readLocalOutputs): Provider =>
  defineProvider({
    resources: { terraform_data: data },
    dataSources: { terraform_remote_state: remoteState(readOutputs) },
    move: fromNullResource,
  });
