import type { Expression } from "@/lib/hcl/ast";
import type { Span } from "@/lib/hcl/source";

/** A name and the fixed steps after it: `a.b[0]["c"]` has the steps "b", 0 and "c". */
export type Traversal = Readonly<{ root: string; steps: readonly Step[]; span: Span }>;
export type Step = Readonly<{ kind: "attribute"; name: string } | { kind: "index"; key: string | number }>;

export function asTraversal(node: Expression): Traversal | undefined {
  const steps: Step[] = [];
  let current = node;
  while (current.kind !== "variable") {
    if (current.kind === "attribute") {
      steps.push({ kind: "attribute", name: current.name });
      current = current.object;
      continue;
    }
    if (current.kind !== "index") return undefined;
    const { key } = current;
    if (key.kind === "number") steps.push({ kind: "index", key: Number(key.text) });
    else if (key.kind === "literal" && typeof key.value === "string") steps.push({ kind: "index", key: key.value });
    else return undefined;
    current = current.collection;
  }
  return { root: current.name, steps: steps.reverse(), span: node.span };
}

/** Every reference to a name that the expression does not bind itself. */
export function traversals(expression: Expression): Traversal[] {
  const found: Traversal[] = [];
  const visit = (node: Expression, bound: readonly (string | undefined)[]): void => {
    const traversal = asTraversal(node);
    if (traversal) {
      if (!bound.includes(traversal.root)) found.push(traversal);
    } else if (node.kind === "for") {
      visit(node.collection, bound);
      const inner = [...bound, node.keyName, node.valueName];
      for (const part of [node.key, node.value, node.condition]) if (part) visit(part, inner);
    } else operands(node).forEach((part) => visit(part, bound));
  };
  visit(expression, []);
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
