import type { Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { showType, showValue } from "@/lib/values/describe";
import type { Value } from "@/lib/values/value";

/** What the console prints for an expression: its value, or for `type(…)`, the type of the argument. */
export async function consoleAnswer(
  expression: Expression,
  valueOf: (expression: Expression) => Value | Promise<Value>,
): Promise<string> {
  if (expression.kind !== "call" || expression.name !== "type") return showValue(await valueOf(expression));
  if (expression.args.length !== 1) {
    fail(
      expression.span,
      `${expression.args.length === 0 ? "Not enough" : "Too many"} function arguments`,
      "The call is written type(value).",
    );
  }
  return showType((await valueOf(expression.args[0])).type);
}
