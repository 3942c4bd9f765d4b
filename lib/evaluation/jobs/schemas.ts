import type { Schemas, Shape } from "@/lib/config/editing/shapes";
import { requiredProviders } from "@/lib/config/load/required-providers";
import { type Provider, ProviderError } from "@/lib/engine/provider";
import { type BlockSchema, isReadOnly } from "@/lib/engine/schema/schema";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { functions } from "@/lib/language/functions/table";
import { builtinProviders, isBuiltin } from "@/lib/providers/registry";
import { typeName } from "@/lib/values/describe";

const ON_THE_SERVER = [
  "kreuzwerker/docker",
  "hashicorp/random",
  "hashicorp/null",
  "hashicorp/time",
  "terraform.io/builtin/terraform",
];

const mapValues = <From, To>(record: Readonly<Record<string, From>>, change: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));

type Typed = readonly [type: string, schema: BlockSchema & Pick<Shape, "legacy">];

const shapeOf = ({ attributes, blocks = {}, legacy }: Typed[1]): Shape => ({
  legacy,
  attributes: mapValues(attributes, (attribute) => ({
    type: typeName(attribute.type),
    ...(attribute.required && { required: true }),
    ...(isReadOnly(attribute) && { readOnly: true }),
    ...(attribute.deprecated && { deprecated: attribute.deprecated }),
  })),
  blocks: mapValues(blocks, shapeOf),
});

const typesOf = (source: string, { schema, legacyAttributes, ephemerals }: Provider): Typed[] => [
  [`provider.${source.split("/").at(-1)}`, schema.provider],
  ...Object.entries(schema.resources).map(([type, block]): Typed => {
    const legacy = mapValues(legacyAttributes?.[type] ?? {}, ({ replacement }) => replacement);
    return [`resource.${type}`, { ...block, legacy }];
  }),
  ...Object.entries(schema.dataSources).map(([type, block]) => [`data.${type}`, block] as const),
  ...Object.entries(ephemerals?.schemas ?? {}).map(([type, block]) => [`ephemeral.${type}`, block] as const),
];

/** Files that do not load, and a plugin that does not start, give nothing here. The plan says why. */
async function pluginTypes(evaluation: Evaluation): Promise<Typed[]> {
  const environment = evaluation.job.plugins.length > 0 && unlessInvalid(() => evaluation.offline());
  if (!environment) return [];
  const sources = [...requiredProviders(environment.configuration).keys()].filter((source) => !isBuiltin(source));
  const found = sources.map((source) =>
    environment.providers(source).then(
      (provider) => typesOf(source, provider),
      (error: unknown) => (error instanceof ProviderError ? [] : Promise.reject(error)),
    ),
  );
  return (await Promise.all(found)).flat();
}

/** For the editor: every built-in schema, and those `wanted` of the plugins that the files use. */
export async function readSchemas(evaluation: Evaluation | undefined, wanted: readonly string[]): Promise<Schemas> {
  const load = builtinProviders({ docker: () => ({ host: "" }), localFiles: false });
  const builtin = (await Promise.all(ON_THE_SERVER.map(async (one) => typesOf(one, await load(one))))).flat();
  const plugins = evaluation ? await pluginTypes(evaluation) : [];
  const all = new Map([...builtin, ...plugins]);
  const sent = new Set([...builtin.map(([type]) => type), ...wanted]);
  const isSent = (type: string): boolean => sent.has(type) || type.startsWith("provider.");
  return {
    types: [...all.keys()],
    shapes: Object.fromEntries([...all].flatMap(([type, block]) => (isSent(type) ? [[type, shapeOf(block)]] : []))),
    functions: ["try", "can", ...functions.keys()],
  };
}
