import { needsOf } from "@/lib/config/graph";
import { type GraphNode, targetOf } from "@/lib/config/nodes";
import { reachable } from "@/lib/config/ordering";
import { parseProviderAddress } from "@/lib/config/provider-source";
import { resolveReference } from "@/lib/config/references";
import type { Expression } from "@/lib/hcl/ast";
import { evaluate } from "@/lib/language/evaluate";
import { traversals } from "@/lib/language/traversals";
import type { State, StateRecord } from "@/lib/state/state";
import { type Value, unknown } from "@/lib/values/value";
import type { Environment } from "./environment";
import { openRecord } from "./objects";
import type { Provider, ProviderFactory } from "./provider";
import { decodeRecord } from "./records";
import { blockType } from "./schema";
import { scopeOf } from "./scope";
import { Session, schemaOf } from "./session";
import { type Instance, type Purpose, Walk } from "./walk";

const loaded = new WeakMap<ProviderFactory, Map<string, Promise<Provider>>>();

/** A record's attributes, typed, and with every sensitive flag. */
export async function recordValue(providers: ProviderFactory, record: StateRecord): Promise<Value> {
  const known = loaded.get(providers) ?? new Map<string, Promise<Provider>>();
  if (!known.has(record.provider))
    loaded.set(providers, known.set(record.provider, providers(parseProviderAddress(record.provider).source)));
  const provider = await known.get(record.provider)!;
  return decodeRecord(provider, schemaOf(provider, record.address), record);
}

/** What state has for an instance, which is unknown if it has nothing. */
export async function storedValue(
  session: Session,
  records: State["records"],
  { key, connection, schema }: Instance,
): Promise<Value> {
  const record = records.get(key);
  return record ? (await openRecord(session, connection, record)).value : unknown(blockType(schema));
}

/** Evaluates some nodes, and all that they need, with resources as state has them. It reads and changes nothing. */
export async function walkState(
  session: Session,
  { records }: State,
  purpose: Pick<Purpose, "variables" | "planTime">,
  wanted: (graph: Walk["graph"]) => GraphNode[],
): Promise<Walk> {
  const walk = new Walk(session, {
    ...purpose,
    phase: "apply",
    failedCondition: "none",
    allowsUnknownInstances: true,
    visitInstance: (instance) => storedValue(session, records, instance),
  });
  const included = reachable(wanted(walk.graph), needsOf);
  await walk.run((node) => included.has(node));
  return walk;
}

/** For a console: an expression of the root module. A variable without a value is unknown. Throws a DiagnosticError. */
export async function evaluateInState(
  environment: Environment,
  { state, variables }: Readonly<{ state: State; variables: ReadonlyMap<string, Value> }>,
  expression: Expression,
): Promise<Value> {
  const { root } = environment.configuration;
  const session = new Session(environment);
  const references = traversals(expression).flatMap((traversal) => resolveReference(traversal, root, {}) ?? []);
  const filled = Array.from(
    root.variables,
    ([name, variable]) => [name, variables.get(name) ?? variable.default ?? unknown(variable.type)] as const,
  );
  const purpose = { variables: new Map(filled), planTime: new Date().toISOString().replace(/\.\d+/, "") };
  const walk = await walkState(session, state, purpose, (graph) =>
    references.map((reference) => graph.get(targetOf(reference, root))!),
  );
  session.report.throwErrors();
  return evaluate(expression, scopeOf(walk.root, references));
}
