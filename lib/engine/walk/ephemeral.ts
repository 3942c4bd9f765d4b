// A walk's visit to an `ephemeral` block.
import { formatKey } from "@/lib/config/addresses/pattern";
import type { NodeOf } from "@/lib/config/graph/nodes";
import { type Ephemeral, expansionOf } from "@/lib/config/module";
import type { Connection, Pending } from "@/lib/engine/execution";
import type { Provider } from "@/lib/engine/provider";
import { withSchemaFlags } from "@/lib/engine/schema/flags";
import { type BlockSchema, blockType, own } from "@/lib/engine/schema/schema";
import { DiagnosticError, fail, hasErrors } from "@/lib/hcl/diagnostic";
import { didYouMean } from "@/lib/hcl/suggest";
import type { Scope } from "@/lib/language/scope";
import { isKnown } from "@/lib/values/compare";
import { withDeclaredFlags, withoutFlags } from "@/lib/values/flags";
import type { Type } from "@/lib/values/type";
import { unknown, type Value } from "@/lib/values/value";
import { decodeBody } from "./decode";
import { dependenciesOf } from "./dependencies";
import { gather } from "./expansion";
import { schemaProblems, withSelf } from "./instance";
import { openEphemeral } from "./open-ephemerals";
import { picksProviderInstance } from "./provider-instances";
import { bind, scopeOf } from "./scope";
import type { Walk } from "./walk";

const ephemeral = (value: Value): Value => withDeclaredFlags(value, { ephemeral: true });

export const unopened = (type?: Type): Value => ephemeral(unknown(type));

function ephemeralSchema({ ephemerals, isPlugin }: Provider, { type, typeSpan }: Ephemeral): BlockSchema {
  const schema = own(ephemerals?.schemas, type);
  if (schema) return schema;
  const hint = didYouMean(type, Object.keys(ephemerals?.schemas ?? {}));
  const detail = `${isPlugin ? "This" : "In Plandock this"} provider has no ephemeral resource "${type}".${hint}`;
  fail(typeSpan, "Invalid ephemeral resource", detail);
}

async function visitInstance(
  { execution, conditions, purpose }: Walk,
  node: NodeOf<"ephemeral">,
  key: string,
  scope: Scope,
  connection: Connection,
): Promise<Value> {
  const { resource } = node;
  const schema = ephemeralSchema(connection.provider, resource);
  if (!purpose.opensEphemerals && purpose.phase !== "validate") return unopened(blockType(schema));
  const severity = purpose.phase === "validate" ? "none" : purpose.failedCondition;
  conditions.check(node, key, resource.preconditions, scope, { summary: "Resource precondition failed", severity });

  const config = decodeBody(resource.body, schema, scope);
  const [site, plain] = [{ key, block: resource, schema, values: [config] }, withoutFlags(config)];
  const diagnostics = [
    ...schemaProblems(schema, plain, connection, []),
    ...(await execution.call(site, () => connection.provider.ephemerals!.validate(resource.type, plain))),
  ].map((problem) => execution.place(problem, site));
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  execution.report.add(diagnostics.map((warning) => ({ ...warning, address: undefined })));

  let value = unopened(blockType(schema));
  if (purpose.opensEphemerals && isKnown(config) && isKnown(connection.config)) {
    // What was opened as an apply began has not seen the changes that this block waits for.
    const isFresh = purpose.phase === "apply" && !purpose.allowsUnknownInstances && dependenciesOf(node).length > 0;
    const opened = await openEphemeral(execution, { site, connection, type: resource.type, config: plain, isFresh });
    value = ephemeral(execution.restoreFlags(connection, schema, opened, config));
    execution.secrets.noteVariable(withSchemaFlags(schema, opened));
  } else if (purpose.opensEphemerals && !purpose.allowsUnknownInstances)
    execution.emit({ kind: "progress", message: `${key}: Configuration unknown, deferring...` });

  const failed = { summary: "Resource postcondition failed", severity } as const;
  conditions.check(node, key, resource.postconditions, withSelf(scope, value), failed);
  return value;
}

export function visitEphemeral(walk: Walk, node: NodeOf<"ephemeral">): Pending {
  const { execution, purpose } = walk;
  const expansion = expansionOf(node.resource);
  return execution.each(walk.instancesOf(node.module), async (module) => {
    const outer = scopeOf(module, node.references);
    const repeats = walk.expand(node, expansion, module, outer);
    const values: Value[] = [];
    await execution.each(repeats ?? [], async ({ key, binding }, index) => {
      const [address, scope] = [module.prefix + node.name + formatKey(key), bind(outer, binding)];
      const connection = picksProviderInstance(node)
        ? walk.pickConnection(node, module, scope)
        : walk.connections.get(node.provider);
      values[index] = connection ? await visitInstance(walk, node, address, scope, connection) : unopened();
    });
    const areKnown = repeats && !(expansion && purpose.phase === "validate");
    module.values.set(node.name, areKnown ? gather(node.resource.repetition, repeats, values) : unopened());
  });
}
