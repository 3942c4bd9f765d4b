import { expressionOf } from "@/lib/config/blocks/body";
import { replaceKeys } from "@/lib/config/blocks/refactoring";
import { type Condition, expansionOf, type ModuleTree } from "@/lib/config/module";
import type { Expression } from "@/lib/hcl/ast";
import { type Diagnostic, DiagnosticError, error } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { type Traversal, traversals } from "@/lib/language/traversals";
import { bodyTraversals } from "./body-traversals";
import { endOf, type GraphNode, type NodeOf, type Subject } from "./nodes";
import { addressOf, configuresProvider, type ResolvedProvider, resolveProvider, sourceOf } from "./provider-resolution";
import { type Reference, resolveReference, type Surroundings } from "./references";

export function newNode(subject: Subject, module: ModuleTree, name: string, span: Span): GraphNode {
  const address = module.prefix + name;
  return Object.assign(
    {
      address,
      name,
      module,
      span,
      references: [],
      argumentReferences: [],
      orderings: [],
      needs: [],
      problems: [],
      planProblems: [],
    },
    subject,
  );
}

function resolveAll(
  found: readonly Traversal[],
  module: ModuleTree,
  where: Surroundings,
  problems: Diagnostic[],
): Reference[] {
  const references: Reference[] = [];
  found.forEach((traversal) => {
    try {
      const reference = resolveReference(traversal, module, where);
      if (reference) references.push(reference);
    } catch (thrown) {
      if (!(thrown instanceof DiagnosticError)) throw thrown;
      problems.push(...thrown.diagnostics);
    }
  });
  return references;
}

const within = (expressions: readonly (Expression | undefined)[]): Traversal[] =>
  expressions.flatMap((expression) => (expression ? traversals(expression) : []));
const inConditions = (conditions: readonly Condition[]): Traversal[] =>
  within(conditions.flatMap(({ condition, message }) => [condition, message]));

function refer(
  node: GraphNode,
  found: readonly Traversal[],
  where: Surroundings = {},
  into = node.references,
): Reference[] {
  const references = resolveAll(found, node.module, where, node.problems);
  references.forEach((reference) => into.push(reference));
  return references;
}

const selfReferences = (references: readonly Reference[], { name }: GraphNode): Reference[] =>
  references.filter((other) => other.name === name);

function linkConditions(
  node: NodeOf<"resource" | "ephemeral">,
  kind: "precondition" | "postcondition",
  conditions: readonly Condition[],
): void {
  const { repetition, check } = node.resource;
  const found = refer(node, inConditions(conditions), { repetition, check, self: kind === "postcondition" });
  for (const { span } of selfReferences(found, node)) {
    node.problems.push(error(span, `Invalid reference in ${kind}`, "A postcondition reaches its resource as self."));
  }
}

function linkResource(node: NodeOf<"resource" | "ephemeral">): void {
  const { resource, name } = node;
  const { repetition, check, preconditions, postconditions } = resource;
  const expansion = expansionOf(resource);
  if (expansion) refer(node, traversals(expansion.expression));
  if (resource.provider.key) refer(node, traversals(resource.provider.key), { repetition });
  refer(node, bodyTraversals(resource.body), { repetition, check });
  if (resource.dependsOn.length > 0) refer(node, within(resource.dependsOn), {}, node.orderings);
  selfReferences(node.references.concat(node.orderings), node).forEach(({ span }) =>
    node.planProblems.push(
      error(span, "Self-referential block", `${name} cannot use its own value. Use a local value.`),
    ),
  );
  if (preconditions.length > 0) linkConditions(node, "precondition", preconditions);
  if (postconditions.length > 0) linkConditions(node, "postcondition", postconditions);
  resource.provisioners.forEach(({ body }) => refer(node, bodyTraversals(body), { repetition, self: true }));
  if (resource.replaceTriggeredBy.length === 0) return;
  const triggers = resolveAll(within(resource.replaceTriggeredBy), node.module, { repetition }, node.planProblems);
  node.references.push(...triggers.map((trigger) => ({ ...trigger, rest: [] })));
}

function link(node: GraphNode): void {
  switch (node.kind) {
    case "variable": {
      const { caller } = node.module;
      refer(node, inConditions(node.variable.validations));
      if (!caller) return;
      const found = resolveAll(within([node.argument]), caller.module, caller.call, node.problems);
      return void node.argumentReferences.push(...found);
    }
    case "local":
      for (const { span } of refer(node, traversals(node.local.value)).filter(({ name }) => name === node.name)) {
        node.problems.push(error(span, "Self-referencing local value", "Split it into two local values."));
      }
      return;
    case "output":
      refer(node, [...traversals(node.output.value), ...inConditions(node.output.preconditions)]);
      return void refer(node, within(node.output.dependsOn), {}, node.orderings);
    case "module":
      refer(node, within([expansionOf(node.call)?.expression]));
      refer(node, within(Array.from(node.call.providers.values(), ({ key }) => key)), node.call);
      return void refer(node, within(node.call.dependsOn), {}, node.orderings);
    case "import": {
      const { to, id, forEach } = node.import;
      const keys: Expression[] = [];
      replaceKeys(to, (key) => void keys.push(key));
      refer(node, within([forEach]));
      return void refer(node, within([id, ...keys]), {
        repetition: forEach && { kind: "for_each", expression: forEach },
      });
    }
    case "check":
      return void refer(node, inConditions(node.check.assertions), { check: node.check.name });
    case "provider":
      refer(node, within([node.block?.repetition?.expression]));
      return void refer(node, node.block ? bodyTraversals(node.block.body) : [], node.block);
    case "resource":
    case "ephemeral":
      return linkResource(node);
  }
}

/** A module's nodes, with their references read but not yet joined to other nodes. */
export function declare(module: ModuleTree): GraphNode[] {
  const nodes: GraphNode[] = [];
  const add = (subject: Subject, name: string, span: Span): number => nodes.push(newNode(subject, module, name, span));
  for (const [name, variable] of module.variables) {
    const argument = module.caller?.call.inputs.attributes.get(name);
    add({ kind: "variable", variable, argument: argument && expressionOf(argument) }, `var.${name}`, variable.span);
  }
  for (const [name, local] of module.locals) add({ kind: "local", local }, `local.${name}`, local.span);
  for (const [name, block] of module.providers) {
    const ownName = addressOf(module, name).slice(module.prefix.length);
    const source = sourceOf(module, name);
    if (!module.caller || configuresProvider(block)) add({ kind: "provider", source, block }, ownName, block.span);
  }
  const providers = new Map<string, ResolvedProvider>();
  module.resources.forEach((resource, name) => {
    const wanted = resource.provider.name;
    if (!providers.has(wanted)) providers.set(wanted, resolveProvider(module, wanted));
    const { address: provider, passedKey } = providers.get(wanted)!;
    add({ kind: "resource", resource, provider, passedKey }, name, resource.span);
  });
  for (const [name, resource] of module.ephemerals) {
    const { address: provider, passedKey } = resolveProvider(module, resource.provider.name);
    add({ kind: "ephemeral", resource, provider, passedKey }, name, resource.span);
  }
  for (const [name, call] of module.calls) {
    add({ kind: "module", call, child: module.children.get(name)! }, `module.${name}`, call.span);
    add({ kind: "module-end" }, endOf(`module.${name}`), call.span);
  }
  for (const [name, output] of module.outputs) add({ kind: "output", output }, `output.${name}`, output.span);
  for (const [name, check] of module.checks) add({ kind: "check", check }, `check.${name}`, check.span);
  const imports = module.caller ? [] : module.imports;
  imports.forEach((block, index) => add({ kind: "import", import: block }, `import[${index}]`, block.span));
  nodes.forEach(link);
  return nodes;
}
