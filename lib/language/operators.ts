import type { BinaryOperator, Expression, Node } from "@/lib/hcl/ast";
import { add, compareNumbers, divide, modulo, multiply, negate, sameNumber, subtract } from "@/lib/values/arithmetic";
import { tryConvert } from "@/lib/values/convert";
import { typeName } from "@/lib/values/describe";
import { conceal, deepFlags, joinFlags, ownFlags, withFlags } from "@/lib/values/flags";
import type { Num } from "@/lib/values/number";
import { type Type, t } from "@/lib/values/type";
import { unify } from "@/lib/values/unify";
import { type Value, bool, nullOf, number, unknown } from "@/lib/values/value";
import { type Context, accept, attempt, report } from "./context";
import { equals } from "./equality";
import { compute } from "./evaluate";
import { bounds, either, notNull } from "./unknowns";

const arithmetic: Partial<Record<BinaryOperator, (left: Num, right: Num) => Num>> = {
  "+": add,
  "-": subtract,
  "*": multiply,
  "/": divide,
  "%": modulo,
};

const comparisons: Partial<Record<BinaryOperator, (left: Num, right: Num) => boolean>> = {
  "<": (left, right) => compareNumbers(left, right) < 0,
  ">": (left, right) => compareNumbers(left, right) > 0,
  "<=": (left, right) => compareNumbers(left, right) < 0 || sameNumber(left, right),
  ">=": (left, right) => compareNumbers(left, right) > 0 || sameNumber(left, right),
};

function asOperand(value: Value, type: Type, node: Expression, context: Context): Value {
  const operand = value.type === type ? value : tryConvert(value, type);
  if (operand) return operand;
  const detail = `This operator needs a ${type.kind}, and this ${typeName(value.type)} is not one.`;
  return report(context, node.span, "Invalid operand", detail, type);
}

const nullOperand = (node: Expression, context: Context, type: Type): Value =>
  report(
    context,
    node.span,
    "Operation failed",
    "An operand is null. Test for null first, or give it a default.",
    type,
  );

export function unary(node: Node<"unary">, context: Context): Value {
  const type = node.operator === "!" ? t.bool : t.number;
  const operand = asOperand(compute(node.operand, context), type, node.operand, context);
  if (operand.kind === "null") return nullOperand(node, context, type);
  if (operand.kind === "bool") return withFlags(bool(!operand.value), operand);
  return withFlags(operand.kind === "number" ? number(negate(operand.value)) : notNull(type), operand);
}

export function binary(node: Node<"binary">, context: Context): Value {
  const { operator } = node;
  if (operator === "&&" || operator === "||") return logical(node, context);
  const left = compute(node.left, context);
  const right = compute(node.right, context);
  if (operator !== "==" && operator !== "!=")
    return withFlags(numeric(node, left, right, context), joinFlags(left, right));
  const same = equals(left, right);

  const result = same === undefined ? notNull(t.bool) : bool(same === (operator === "=="));
  return withFlags(result, joinFlags(deepFlags(left), deepFlags(right)));
}

function numeric(node: Node<"binary">, first: Value, second: Value, context: Context): Value {
  const left = asOperand(first, t.number, node.left, context);
  const right = asOperand(second, t.number, node.right, context);
  const compare = comparisons[node.operator];
  const type = compare ? t.bool : t.number;
  if (left.kind === "null" || right.kind === "null") return nullOperand(node, context, type);
  if (left.kind !== "number" || right.kind !== "number") {
    const [a, b] = [bounds(left), bounds(right)];
    const order = a.max < b.min ? -1 : a.min > b.max ? 1 : 0;
    return compare && order !== 0 ? bool(compare(order, 0)) : notNull(type);
  }
  if (compare) return bool(compare(left.value, right.value));
  const result = arithmetic[node.operator]!(left.value, right.value);
  if (!Number.isNaN(result)) return number(result);
  return report(context, node.span, "Operation failed", "This has no answer, like zero divided by zero.", type);
}

/** Either side can decide the result, and then the other's errors do not count. */
function logical(node: Node<"binary">, context: Context): Value {
  const outcomes = [node.left, node.right].map((side) => attempt(context, () => compute(side, context)));
  const before = context.problems.length;
  const left = asOperand(outcomes[0].value, t.bool, node.left, context);
  const right = asOperand(outcomes[1].value, t.bool, node.right, context);
  if (context.problems.length > before) return unknown(t.bool);
  const flags = joinFlags(left, right);
  const decisive = node.operator === "||";
  const decider = [left, right].findIndex(
    (side) => side.kind !== "unknown" && (side.kind === "bool" && side.value) === decisive,
  );
  if (decider >= 0) {
    accept(context, outcomes[decider]);
    return withFlags(bool(decisive), flags);
  }
  accept(context, outcomes[0]);
  if (left.kind !== "unknown" || outcomes[0].problems.length > 0) accept(context, outcomes[1]);
  if (left.kind === "unknown" || right.kind === "unknown") return withFlags(notNull(t.bool), flags);
  return left.kind === "null" || right.kind === "null"
    ? nullOperand(node, context, t.bool)
    : withFlags(bool(!decisive), flags);
}

function resultType(a: Value, b: Value): Type | undefined {
  if (a.type === b.type) return a.type;
  if (a.type.kind === "dynamic") return a.kind === "null" ? b.type : t.dynamic;
  if (b.type.kind === "dynamic") return b.kind === "null" ? a.type : t.dynamic;
  return unify([a.type, b.type]);
}

function inconsistent({ whenTrue, whenFalse }: Node<"conditional">, a: Value, b: Value, context: Context): Value {
  const detail = `The two results (${typeName(a.type)} and ${typeName(b.type)}) have no type in common. Give them the same shape.`;
  return report(
    context,
    { ...whenTrue.span, end: whenFalse.span.end },
    "Inconsistent conditional result types",
    detail,
  );
}

/** Both results are evaluated for their types and flags, but only the chosen one's errors count. */
export function conditional(node: Node<"conditional">, context: Context): Value {
  const whenTrue = attempt(context, () => compute(node.whenTrue, context));
  const whenFalse = attempt(context, () => compute(node.whenFalse, context));
  const a = whenTrue.value;
  const b = whenFalse.value;
  const type = resultType(a, b);
  if (!type) return inconsistent(node, a, b, context);

  const condition = compute(node.condition, context);
  const { span } = node.condition;
  if (condition.kind === "null")
    return report(context, span, "Null condition", "The condition is null; it must be true or false.", type);
  const flags = joinFlags(condition, joinFlags(ownFlags(a), ownFlags(b)));
  if (condition.kind === "unknown")
    return withFlags(a.kind === "null" && b.kind === "null" ? nullOf(type) : either(a, b, type), flags);
  const truth = tryConvert(condition, t.bool);
  if (truth?.kind !== "bool") {
    const detail = `The condition must be true or false, but this is ${typeName(condition.type)}.`;
    return report(context, span, "Incorrect condition type", detail, type);
  }
  const result = tryConvert(accept(context, truth.value ? whenTrue : whenFalse), type);
  if (!result) return inconsistent(node, a, b, context);
  // A secret that only chooses between two maps is not in their keys, which can then name instances.
  return withFlags(flags.concealed ? conceal(result) : result, {
    sensitive: flags.sensitive,
    ephemeral: flags.ephemeral,
  });
}
