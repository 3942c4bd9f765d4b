import { reachable } from "@/lib/collections/graphs";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { needsOf, referenceGraph } from "@/lib/config/graph/graph";
import { type GraphNode, targetOf } from "@/lib/config/graph/nodes";
import { resolveReference } from "@/lib/config/graph/references";
import type { Expression } from "@/lib/hcl/ast";
import { evaluate } from "@/lib/language/evaluate";
import { traversals } from "@/lib/language/traversals";
import type { State, StateRecord } from "@/lib/state/state";
import { valueAt } from "@/lib/values/path";
import { unknown, type Value } from "@/lib/values/value";
import type { Environment } from "./environment";
import { Execution, schemaOf } from "./execution";
import { openRecord } from "./objects";
import { type AddressedValue, blockValue, isDeclared, storedBlock, withValueAt } from "./only-in-state";
import type { Provider, ProviderFactory } from "./provider";
import { startFunctions } from "./provider-functions";
import { decodeRecord } from "./records";
import { blockType, type ResourceSchema } from "./schema/schema";
import type { Instance, Purpose } from "./walk/purpose";
import { scopeOf } from "./walk/scope";
import { Walk } from "./walk/walk";

/** Turns a value into what an expression may see of it. */
export type Veil = (value: Value) => Value;

export type Snapshot = Readonly<{ state: State; variables: ReadonlyMap<string, Value> }>;

const loaded = new WeakMap<ProviderFactory, Map<string, Promise<Provider>>>();

export type StoredObject = Readonly<{ value: Value; schema: ResourceSchema; isPlugin?: boolean }>;

export async function openStored(providers: ProviderFactory, record: StateRecord): Promise<StoredObject> {
  const known = loaded.get(providers) ?? new Map<string, Promise<Provider>>();
  if (!known.has(record.provider))
    loaded.set(providers, known.set(record.provider, providers(parseProviderAddress(record.provider).source)));
  const provider = await known.get(record.provider)!;
  const schema = schemaOf(provider, record.address);
  return { value: await decodeRecord(provider, schema, record), schema, isPlugin: provider.isPlugin };
}

/** A record's attributes, typed, and with every flag. */
export const recordValue = async (providers: ProviderFactory, record: StateRecord): Promise<Value> =>
  (await openStored(providers, record)).value;

/** What state has for an instance, which is unknown if it has nothing. */
export async function storedValue(
  execution: Execution,
  records: State["records"],
  { key, connection, schema }: Instance,
): Promise<Value> {
  const record = records.get(key);
  return record ? (await openRecord(execution, connection, record)).value : unknown(blockType(schema));
}

/** Evaluates some nodes, and all that they need, with resources as state has them. It changes nothing. */
export async function walkState(
  execution: Execution,
  { records }: State,
  purpose: Pick<Purpose, "variables" | "planTime">,
  wanted: (graph: Walk["graph"]) => GraphNode[],
  veil: Veil = (value) => value,
): Promise<Walk> {
  const roots = wanted(referenceGraph(execution.environment.configuration));
  const walk = new Walk(execution, {
    ...purpose,
    // A provider that is about to be called needs its login. A mere look at values opens nothing.
    opensEphemerals: roots.every(({ kind }) => kind === "provider"),
    phase: "apply",
    failedCondition: "none",
    allowsUnknownInstances: true,
    visitInstance: async (instance) => veil(await storedValue(execution, records, instance)),
  });
  const included = reachable(roots, needsOf);
  await walk.run((node) => included.has(node));
  return walk;
}

/** For a walk outside any plan, in which a variable without a value is unknown. */
export function atPresent(
  { configuration }: Environment,
  given: Snapshot["variables"],
): Pick<Purpose, "variables" | "planTime"> {
  const filled = Array.from(
    configuration.root.variables,
    ([name, variable]) => [name, given.get(name) ?? variable.default ?? unknown(variable.type)] as const,
  );
  return { variables: new Map(filled), planTime: new Date().toISOString().replace(/\.\d+/, "") };
}

/** For a console: an expression of the root module. It may name the `stored` objects, declared or not. Throws a DiagnosticError. */
export async function evaluateInState(
  environment: Environment,
  { state, variables }: Snapshot,
  expression: Expression,
  veil: Veil = (value) => value,
  stored: readonly AddressedValue[] = [],
): Promise<Value> {
  const { root } = environment.configuration;
  const execution = new Execution(environment);
  await startFunctions(environment, expression.span.file.text);
  const named = traversals(expression).map((traversal) => ({ traversal, block: storedBlock(stored, traversal) }));
  const references = named.flatMap(({ traversal, block }) =>
    block && !isDeclared(block, root) ? [] : (resolveReference(traversal, root, {}) ?? []),
  );
  const purpose = atPresent(environment, new Map(Array.from(variables, ([name, value]) => [name, veil(value)])));
  const targets = (graph: Walk["graph"]): GraphNode[] =>
    references.map((reference) => graph.get(targetOf(reference, root))!);
  const walk = await walkState(execution, state, purpose, targets, veil);
  execution.report.throwErrors();
  const scope = scopeOf(walk.root, references);
  let values = scope.variables;
  for (const block of named.flatMap(({ block }) => block ?? [])) {
    const declared = walk.root.values.get(block.names.join("."));
    const isMissed = ({ address: { key } }: AddressedValue): boolean =>
      !!declared && key !== undefined && (declared.kind === "unknown" || !valueAt(declared, [key]));
    if (!isDeclared(block, root) || (block.names[0] !== "module" && block.objects.some(isMissed)))
      values = withValueAt(
        values,
        block.names,
        blockValue(block.objects.map((one) => ({ ...one, value: veil(one.value) }))),
      );
  }
  // A local or a module can make a secret of its own.
  const veiled = new Map(Array.from(values, ([name, value]) => [name, veil(value)]));
  return evaluate(expression, { ...scope, variables: veiled });
}
