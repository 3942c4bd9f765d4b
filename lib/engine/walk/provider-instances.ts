// OpenTofu's `for_each` in a provider block. Each instance is a connection, whose address ends in its key.
import { reachable } from "@/lib/collections/graphs";
import { type Graph, type GraphNode, type NodeOf, targetOf } from "@/lib/config/graph/nodes";
import { resolveReference } from "@/lib/config/graph/references";
import type { Repetition } from "@/lib/config/module";
import type { Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { traversals } from "@/lib/language/traversals";
import { tryConvert } from "@/lib/values/convert";
import { t } from "@/lib/values/type";
import { bind, type ModuleInstance, scopeOf } from "./scope";

/** A provider's instances must be known without state, as they are what reads state. */
export function checkStatic(graph: Graph, { module }: NodeOf<"provider">, { expression }: Repetition): void {
  const named = traversals(expression).flatMap((traversal) => resolveReference(traversal, module, {}) ?? []);
  const sourcesOf = (node: GraphNode): GraphNode[] =>
    node.kind === "local"
      ? node.references.map((reference) => graph.get(targetOf(reference, node.module))!)
      : node.argumentReferences.map((reference) => graph.get(targetOf(reference, node.module.caller!.module))!);
  const starts = named.map((reference) => graph.get(targetOf(reference, module))!);
  const dynamic = [...reachable(starts, sourcesOf)].find(({ kind }) => kind !== "local" && kind !== "variable");
  if (!dynamic) return;
  const detail = `A provider's for_each can use only variables, and locals made from them. This uses ${dynamic.address.split(" ")[0]}.`;
  fail(expression.span, "Dynamic value in static context", detail);
}

/** There is no `key` while it is unknown. */
export type ProviderKey = Readonly<{ key?: string; isConcealed?: boolean; span: Span }>;

function evaluateKey(expression: Expression, scope: Scope): ProviderKey {
  const { span } = expression;
  const value = evaluate(expression, scope);
  if (value.sensitive || value.ephemeral)
    fail(span, "Invalid provider instance key", "State records the key, so it cannot be sensitive or ephemeral.");
  const key = tryConvert(value, t.string);
  if (key?.kind === "unknown") return { span };
  if (key?.kind !== "string") fail(span, "Invalid provider instance key", "The key must be a string, and not null.");
  return { key: key.value, isConcealed: value.concealed, span };
}

export const picksProviderInstance = ({ resource, passedKey }: NodeOf<"resource" | "ephemeral">): boolean =>
  resource.provider.key !== undefined || passedKey !== undefined;

/** The key that a resource instance gives its provider, or that a module call above it does. */
export function providerKeyOf(
  graph: Graph,
  { resource, passedKey }: NodeOf<"resource" | "ephemeral">,
  module: ModuleInstance,
  scope: Scope,
): ProviderKey {
  if (!passedKey) return evaluateKey(resource.provider.key!, scope);
  let callee = module;
  while (callee.module !== passedKey.callee) callee = callee.parent!;
  const call = graph.get(callee.module.prefix.slice(0, -1))!;
  return evaluateKey(passedKey.expression, bind(scopeOf(callee.parent!, call.references), callee.binding));
}

export function failUnknownKey({ span }: ProviderKey): never {
  const detail =
    "The key depends on a value that is known only after apply. Work it out from values that are known now.";
  fail(span, "Invalid provider instance key", detail);
}
