import { remember } from "@/lib/collections/maps";
import type { Expression } from "@/lib/hcl/ast";
import { operands } from "@/lib/language/traversals";

/** All of a node but the expressions in it. */
function shapeOf(node: Expression): unknown {
  if (node.kind === "literal") return node.value;
  if (node.kind === "number") return node.text;
  if (node.kind === "for") return [node.keyName, node.valueName, !node.key, !node.condition, node.grouped].join();
  if (node.kind === "call" && node.expandFinal) return `${node.name}...`;
  return "name" in node ? node.name : "operator" in node ? node.operator : undefined;
}

const operandLists = new WeakMap<Expression, readonly Expression[]>();

export const operandsOf = (node: Expression): readonly Expression[] =>
  remember(operandLists, node, () =>
    node.kind === "for"
      ? [node.collection, node.key, node.value, node.condition].filter((part) => part !== undefined)
      : operands(node),
  );

export const isSameShape = (old: Expression, now: Expression): boolean =>
  old === now ||
  (old.kind === now.kind && shapeOf(old) === shapeOf(now) && operandsOf(old).length === operandsOf(now).length);

export const isSameTree = (old: Expression, now: Expression): boolean =>
  old === now ||
  (isSameShape(old, now) && operandsOf(now).every((operand, at) => isSameTree(operandsOf(old)[at], operand)));
