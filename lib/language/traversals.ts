import type { Expression, Node } from "@/lib/hcl/ast";
import type { Span } from "@/lib/hcl/source";

/** A name and the fixed steps after it: `a.b[0]["c"]` has the steps "b", 0 and "c". */
export type Traversal = Readonly<{ root: string; steps: readonly Step[]; span: Span }>;
export type Step = Readonly<{ kind: "attribute"; name: string } | { kind: "index"; key: string | number }>;

/** The step that an attribute or an index takes, if it is fixed. */
function stepOf(node: Node<"attribute" | "index">): Step | undefined {
  if (node.kind === "attribute") return { kind: "attribute", name: node.name };
  const { key } = node;
  if (key.kind === "number") return { kind: "index", key: Number(key.text) };
  return key.kind === "literal" && typeof key.value === "string" ? { kind: "index", key: key.value } : undefined;
}

export function asTraversal(node: Expression): Traversal | undefined {
  const steps: Step[] = [];
  let current = node;
  while (current.kind === "attribute" || current.kind === "index") {
    const step = stepOf(current);
    if (!step) return undefined;
    steps.push(step);
    current = current.kind === "attribute" ? current.object : current.collection;
  }
  return current.kind === "variable" ? { root: current.name, steps: steps.reverse(), span: node.span } : undefined;
}

function visit(node: Expression, bound: readonly (string | undefined)[], found: Traversal[]): void {
  const { kind } = node;
  if (kind === "literal") return;
  if (kind === "for") return visitLoop(node, bound, found);
  const traversal = (kind === "attribute" || kind === "index" || kind === "variable") && asTraversal(node);
  if (!traversal) operands(node).forEach((part) => visit(part, bound, found));
  else if (!bound.includes(traversal.root)) found.push(traversal);
}

function visitLoop(node: Node<"for">, bound: readonly (string | undefined)[], found: Traversal[]): void {
  visit(node.collection, bound, found);
  const inner = [...bound, node.keyName, node.valueName];
  for (const part of [node.key, node.value, node.condition]) if (part) visit(part, inner, found);
}

/** Every reference to a name that the expression does not bind itself. */
export function traversals(expression: Expression): Traversal[] {
  const found: Traversal[] = [];
  visit(expression, [], found);
  return found;
}

export function operands(node: Expression): readonly Expression[] {
  switch (node.kind) {
    case "template":
      return node.parts;
    case "attribute":
      return [node.object];
    case "index":
      return [node.collection, node.key];
    case "splat":
      return [node.source, node.each];
    case "call":
      // The second argument of `convert` is a type, whose words are not references.
      return node.name === "convert" || node.name === "core::convert" ? node.args.slice(0, 1) : node.args;
    case "unary":
      return [node.operand];
    case "binary":
      return [node.left, node.right];
    case "conditional":
      return [node.condition, node.whenTrue, node.whenFalse];
    case "parentheses":
      return [node.inner];
    case "tuple":
      return node.items;
    case "object":
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case "join":
      return [node.items];
    default:
      return [];
  }
}
