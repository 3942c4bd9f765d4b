import { providers } from "@/lib/cli/folder/environment";
import type { Configuration, ModuleCall, ModuleTree, Resource } from "@/lib/config/module";
import type { BlockSchema, ProviderSchema } from "@/lib/engine/schema";
import type { Body, Expression } from "@/lib/hcl/ast";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { evaluate } from "@/lib/language/evaluate";
import { diskFiles } from "@/lib/cli/folder/disk";
import { traversals } from "@/lib/language/traversals";
import { toJson, type Json, type JsonObject } from "@/lib/values/json";
import { byName, unlessEmpty } from "./values";

const sourceText = ({ span }: Expression): string => span.file.text.slice(span.start, span.end);

/** Each reference, then its shorter forms down to the object that it names. */
const referencesOf = (expression: Expression): string[] =>
  traversals(expression).flatMap(({ root, steps }) => {
    const texts = steps.map((step) =>
      typeof step === "string" && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
    );
    const shortest = root === "self" ? 0 : root === "data" ? 2 : 1;
    return Array.from(
      { length: texts.length - shortest + 1 },
      (_, cut) => root + texts.slice(0, texts.length - cut).join(""),
    );
  });

function expressionJson(expression: Expression): JsonObject {
  const references = referencesOf(expression);
  if (references.length > 0) return { references };
  // Terraform calls no function here, so such an expression has no constant value.
  if (/\w\(/.test(sourceText(expression).replace(/"(?:\\.|[^"\\$])*"/g, ""))) return {};
  try {
    return {
      constant_value: toJson(
        evaluate(expression, { variables: new Map(), files: diskFiles, phase: "validate", planTime: "" }),
      ),
    };
  } catch (cause) {
    if (cause instanceof DiagnosticError) return {};
    throw cause;
  }
}

function bodyJson({ attributes, blocks }: Body, schema?: BlockSchema): JsonObject | undefined {
  const nested = Object.entries(schema?.blocks ?? {}).flatMap(([name, inner]) => {
    const bodies = blocks.filter(({ type }) => type === name).map(({ body }) => bodyJson(body, inner) ?? {});
    return bodies.length > 0 ? [[name, inner.nesting === "single" ? bodies[0] : bodies] as const] : [];
  });
  return unlessEmpty({ ...byName(attributes, ({ value }) => expressionJson(value)), ...Object.fromEntries(nested) });
}

const metaArguments = ({ repetition, dependsOn }: Resource | ModuleCall): JsonObject => ({
  ...(repetition && { [`${repetition.kind}_expression`]: expressionJson(repetition.expression) }),
  depends_on: unlessEmpty(dependsOn.map(sourceText)),
});

/** The module whose provider configuration a name stands for, and its name there. */
function providerOwner(module: ModuleTree, name: string): readonly [ModuleTree, string] {
  if (!module.caller || module.providers.has(name)) return [module, name];
  return providerOwner(module.caller.module, module.caller.call.providers.get(name)?.name ?? name);
}

function sourceOf(module: ModuleTree, name: string): string {
  const [local] = name.split(".");
  const implied = { terraform: "terraform.io/builtin/terraform", docker: "kreuzwerker/docker" }[local as string];
  return module.requirements.get(local)?.source ?? implied ?? `hashicorp/${local}`;
}

/** The `configuration` member of a plan's JSON. */
export async function configurationJson({ root, modules }: Configuration): Promise<JsonObject> {
  const providerConfig: Record<string, Json> = {};
  const schemas = new Map<string, ProviderSchema>();
  const keyOf = (user: ModuleTree, used: string): string => {
    const [module, name] = providerOwner(user, used);
    return module.prefix.replace(/\.$/, ":") + name;
  };

  for (const user of modules) {
    const resources = Array.from(user.resources.values(), ({ provider }) => provider.name);
    for (const used of new Set([...user.providers.keys(), ...resources])) {
      const [module, name] = providerOwner(user, used);
      const [local, alias] = name.split(".");
      const source = sourceOf(user, used);
      const { schema } = await providers(source);
      const block = module.providers.get(name);
      schemas.set(keyOf(user, used), schema);
      providerConfig[keyOf(user, used)] = {
        name: local,
        full_name: source.split("/").length === 2 ? `registry.terraform.io/${source}` : source,
        alias,
        version_constraint: module.requirements.get(local)?.pin?.text,
        module_address: module.prefix.slice(0, -1) || undefined,
        expressions: block && bodyJson(block.body, schema.provider),
      };
    }
  }

  function resourceJson(module: ModuleTree, address: string, resource: Resource): JsonObject {
    const { mode, type, name, provisioners } = resource;
    const key = keyOf(module, resource.provider.name);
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
