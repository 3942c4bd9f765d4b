import { providers } from "@/lib/cli/terraform/folder/environment";
import { providerName } from "@/lib/cli/terraform/resources";
import { groupBy } from "@/lib/collections/maps";
import { formatKey } from "@/lib/config/addresses/pattern";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { bodyTraversals } from "@/lib/config/graph/body-traversals";
import { resolveProvider } from "@/lib/config/graph/provider-resolution";
import { normalizePins } from "@/lib/config/load/versions";
import type { Configuration, ModuleCall, ModuleTree, Resource } from "@/lib/config/module";
import { type BlockSchema, own, type ProviderSchema } from "@/lib/engine/schema/schema";
import type { Body, Expression } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { evaluateConstant } from "@/lib/language/evaluate";
import { type Traversal, traversals } from "@/lib/language/traversals";
import { type Json, type JsonObject, toJson } from "@/lib/values/json";
import { byName, unlessEmpty } from "./values";

const sourceText = ({ span }: Expression): string => span.file.text.slice(span.start, span.end);

/** Each reference, then its shorter forms down to the object that it names. */
function traversalForms({ root, steps }: Traversal): string[] {
  const texts = steps.map((step) => (step.kind === "attribute" ? `.${step.name}` : formatKey(step.key)));
  const shortest = root === "self" ? 0 : root === "data" || root === "ephemeral" ? 2 : 1;
  return Array.from(
    { length: texts.length - shortest + 1 },
    (_, cut) => root + texts.slice(0, texts.length - cut).join(""),
  );
}

const referencesOf = (expression: Expression): string[] => traversals(expression).flatMap(traversalForms);

function expressionJson(expression: Expression): JsonObject {
  const references = referencesOf(expression);
  if (references.length > 0) return { references };
  return unlessInvalid(() => ({ constant_value: toJson(evaluateConstant(expression)) })) ?? {};
}

function bodyJson({ attributes, blocks }: Body, schema?: BlockSchema): JsonObject | undefined {
  const nested = Object.entries(schema?.blocks ?? {}).flatMap(([name, inner]) => {
    const written = blocks.filter(({ type }) => type === name);
    if (written.length === 0) return [];
    const bodies = written.map(({ body }) => bodyJson(body, inner) ?? {});
    if (inner.nesting !== "map") return [[name, inner.nesting === "single" ? bodies[0] : bodies]];
    return [[name, Object.fromEntries(written.map(({ labels }, at) => [labels[0].text, bodies[at]]))]];
  });
  // An attribute that is written as blocks has only its references.
  const spelledOut = [...groupBy(blocks, ({ type }) => type)]
    .filter(([name]) => own(schema?.attributes, name))
    .map(([name, group]) => [
      name,
      { references: unlessEmpty(group.flatMap(({ body }) => bodyTraversals(body)).flatMap(traversalForms)) },
    ]);
  return unlessEmpty({
    ...byName(attributes, ({ value }) => expressionJson(value)),
    ...Object.fromEntries([...nested, ...spelledOut]),
  });
}

const metaArguments = ({ repetition, dependsOn }: Resource | ModuleCall): JsonObject => ({
  ...(repetition && { [`${repetition.kind}_expression`]: unlessEmpty(expressionJson(repetition.expression)) }),
  depends_on: unlessEmpty(dependsOn.map(sourceText)),
});

/** The provider configuration that a name in a module leads to, and the key that Terraform gives it. */
function providerAt(modules: readonly ModuleTree[], user: ModuleTree, used: string) {
  const { address } = resolveProvider(user, used);
  const { prefix, source, alias } = parseProviderAddress(address);
  const module = modules.find((candidate) => candidate.prefix === prefix)!;
  const name =
    [...module.requirements].find(([, requirement]) => requirement.source === source)?.[0] ?? used.split(".")[0];
  const aliased = alias ? `${name}.${alias}` : name;
  return {
    key: prefix.replace(/\.$/, ":") + aliased,
    address,
    module,
    name,
    alias,
    source,
    block: module.providers.get(aliased),
  };
}

/** The `configuration` member of a plan's JSON. */
export async function configurationJson({ root, modules }: Configuration): Promise<JsonObject> {
  const providerConfig: Record<string, Json> = {};
  const schemas = new Map<string, ProviderSchema>();

  for (const user of modules) {
    const resources = Array.from(user.resources.values(), ({ provider }) => provider.name);
    for (const used of new Set([
      ...(user.caller ? [] : user.requirements.keys()),
      ...user.providers.keys(),
      ...resources,
    ])) {
      const { key, address, module, name, alias, source, block } = providerAt(modules, user, used);
      const { schema } = await providers(source);
      schemas.set(key, schema);
      providerConfig[key] = {
        name,
        full_name: providerName(address),
        alias,
        version_constraint: normalizePins([module.requirements.get(name)?.pin ?? []].flat()) || undefined,
        module_address: module.prefix.slice(0, -1) || undefined,
        expressions: block && bodyJson(block.body, schema.provider),
      };
    }
  }

  function resourceJson(module: ModuleTree, address: string, resource: Resource): JsonObject {
    const { mode, type, name, provisioners } = resource;
    const { key } = providerAt(modules, module, resource.provider.name);
    const schema = schemas.get(key)![mode === "data" ? "dataSources" : "resources"][type];
    return {
      address,
      mode,
      type,
      name,
      provider_config_key: key,
      provisioners: unlessEmpty(provisioners.map(({ body }) => ({ type: "local-exec", expressions: bodyJson(body) }))),
      expressions: bodyJson(resource.body, schema),
      schema_version: schema.version ?? 0,
      ...metaArguments(resource),
    };
  }

  const moduleJson = (module: ModuleTree): JsonObject => ({
    outputs: unlessEmpty(
      byName(module.outputs, ({ value, sensitive, description, dependsOn }) => ({
        sensitive: sensitive || undefined,
        expression: expressionJson(value),
        depends_on: unlessEmpty(dependsOn.map(sourceText)),
        description,
      })),
    ),
    resources: unlessEmpty(
      [...module.resources]
        .sort(([one, { mode }], [other, next]) => next.mode.localeCompare(mode) || (one < other ? -1 : 1))
        .map(([address, resource]) => resourceJson(module, address, resource)),
    ),
    module_calls: unlessEmpty(
      byName(module.calls, (call) => ({
        source: call.source,
        expressions: bodyJson(call.inputs),
        module: moduleJson(module.children.get(call.name)!),
        ...metaArguments(call),
      })),
    ),
    variables: unlessEmpty(
      byName(module.variables, (variable) => ({
        default: variable.default && toJson(variable.default),
        description: variable.description,
        sensitive: variable.sensitive || undefined,
      })),
    ),
  });

  return { provider_config: unlessEmpty(providerConfig), root_module: moduleJson(root) };
}
