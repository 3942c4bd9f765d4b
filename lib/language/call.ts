import type { Node } from "@/lib/hcl/ast";
import { didYouMean } from "@/lib/hcl/suggest";
import { deepFlags, ownFlags, quoteUnlessConcealed, withFlags } from "@/lib/values/flags";
import { isPrimitive } from "@/lib/values/type";
import { type Value, unknown } from "@/lib/values/value";
import { type Context, report } from "./context";
import { computeAll } from "./evaluate";
import { specialForm } from "./forms";
import { FunctionError, type TerraformFunction } from "./functions/define";
import { functions } from "./functions/table";

export function call(node: Node<"call">, context: Context): Value {
  if (context.scope.constant)
    return report(context, node.span, "Function calls not allowed", "Only a fixed value can go here.");
  const callee = calleeOf(node, context);
  if (!("call" in callee)) return callee;
  const before = context.problems.length;
  const args = argumentValues(node, context);
  if (!args || !checkArity(node, args.length, callee, context) || context.problems.length > before) return unknown();
  try {
    return callee.call(args, context);
  } catch (problem) {
    if (!(problem instanceof FunctionError)) throw problem;
    return failed(node, callee, args, problem, context);
  }
}

const plainName = ({ name }: Node<"call">): string =>
  name.startsWith("core::") ? name.replace(/^core::(?!provider::)/, "") : name;

/** For a special form, or a name that is no function, the call's value instead. */
function calleeOf(node: Node<"call">, context: Context): TerraformFunction | Value {
  const name = plainName(node);
  const special = specialForm(name, node, context);
  if (special) return special;
  const callee = (name.startsWith("provider::") && context.scope.providerFunction?.(name)) || functions.get(name);
  if (typeof callee === "string") return report(context, node.nameSpan, "Unknown provider function", callee);
  return callee ?? unknownFunction(node, context);
}

function failed(
  node: Node<"call">,
  { parameters }: TerraformFunction,
  args: readonly Value[],
  problem: FunctionError,
  context: Context,
): Value {
  const name = plainName(node);
  const given = args.map(deepFlags);
  if (given.some(({ concealed }) => concealed)) context.work.secretsRead++;
  const reason = quoteUnlessConcealed(
    problem.message,
    problem.quotesInput ? [context, ...given] : [],
    "the reason is not shown, as an argument is sensitive",
  );
  if (problem.argument === undefined)
    return report(context, node.nameSpan, "Error in function call", sentence(`${name}() failed: ${reason}`));
  const parameter = parameters[Math.min(problem.argument, parameters.length - 1)];
  const { span } = node.args[Math.min(problem.argument, node.args.length - 1)] ?? node;
  return report(
    context,
    span,
    "Invalid function argument",
    sentence(`${name}() cannot use this as "${parameter}": ${reason}`),
  );
}

const sentence = (text: string): string => (text.endsWith("?") ? text : `${text}.`);

function unknownFunction({ name, nameSpan }: Node<"call">, context: Context): Value {
  if (name === "type") {
    return report(
      context,
      nameSpan,
      "Invalid use of type function",
      "type() works only in the console, around a whole expression.",
    );
  }
  if (name.includes("::")) {
    const detail = `There is no function "${name}".${didYouMean(name, functions.keys())} A plugin's functions need its name in this module's required_providers.`;
    return report(context, nameSpan, "Unknown provider function", detail);
  }
  const suggestion = didYouMean(name, ["try", "can", ...functions.keys()]);
  return report(context, nameSpan, "Call to unknown function", `There is no function "${name}".${suggestion}`);
}

/** Undefined if a final `...` is wrong, or stands for an unknown number of arguments. */
export function argumentValues(node: Node<"call">, context: Context): Value[] | undefined {
  const args = computeAll(node.args, context);
  if (!node.expandFinal) return args;
  const last = args.pop()!;
  if ("items" in last) return args.concat(last.items.map((item) => withFlags(item, ownFlags(last))));
  const { type } = last;
  if (last.kind === "null" || isPrimitive(type) || type.kind === "map" || type.kind === "object") {
    report(
      context,
      node.args.at(-1)!.span,
      "Invalid expanding argument value",
      'Only a list, set or tuple can be expanded with "...".',
    );
  }
  return undefined;
}

export function checkArity(
  node: Node<"call">,
  count: number,
  { parameters, variadic }: Pick<TerraformFunction, "parameters" | "variadic">,
  context: Context,
): boolean {
  const required = parameters.length - Number(variadic);
  if (count === required || (count > required && variadic)) return true;
  const detail = `The call is written ${node.name}(${parameters.join(", ")}${variadic ? "..." : ""}).`;
  if (count < required)
    report(context, { ...node.span, start: node.span.end - 1 }, "Not enough function arguments", detail);
  else report(context, (node.args[required] ?? node).span, "Too many function arguments", detail);
  return false;
}
