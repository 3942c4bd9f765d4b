import type { Expression, Node } from "@/lib/hcl/ast";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { isKnown } from "@/lib/values/compare";
import { ConversionError, convert } from "@/lib/values/convert";
import { conceal, quoteUnlessConcealed } from "@/lib/values/flags";
import { t } from "@/lib/values/type";
import { type Value, bool, unknown } from "@/lib/values/value";
import { argumentValues, checkArity } from "./call";
import { type Context, attempt, report } from "./context";
import { compute } from "./evaluate";
import { parseTypeConstraint } from "./type-constraint";

/** The functions that look at their arguments as written. Undefined for an ordinary call. */
export function specialForm(name: string, node: Node<"call">, context: Context): Value | undefined {
  if (name === "try") return firstThatWorks(node, context);
  if (name === "can") return works(node, context);
  if (name === "convert") return converted(node, context);
  return name === "templatestring" ? failInlineTemplate(node, context) : undefined;
}

function alternatives(node: Node<"call">, context: Context): (() => Value)[] | undefined {
  const written = node.args.map((argument) => () => compute(argument, context));
  if (!node.expandFinal) return written;
  const expanded = argumentValues({ ...node, args: node.args.slice(-1) }, context);
  return expanded && [...written.slice(0, -1), ...expanded.map((value) => () => value)];
}

function firstThatWorks(node: Node<"call">, context: Context): Value {
  const candidates = alternatives(node, context);
  if (!candidates) return unknown();
  const reasons: string[] = [];
  const before = context.work.secretsRead;
  for (const candidate of candidates) {
    const followsSecret = context.work.secretsRead > before;
    const { value, problems } = attempt(context, candidate);
    // What is partly unknown may yet fail, and then a later argument would be the result.
    if (problems.length === 0) return !isKnown(value) ? unknown() : followsSecret ? conceal(value) : value;
    reasons.push(`\n- ${problems[0].summary}: ${problems[0].detail}`);
  }
  return report(
    context,
    node.nameSpan,
    "Error in function call",
    `try() needs an argument that works.${reasons.join("")}`,
  );
}

function works(node: Node<"call">, context: Context): Value {
  const candidates = alternatives(node, context);
  if (!candidates || !checkArity(node, candidates.length, { parameters: ["expression"], variadic: false }, context))
    return unknown();
  const before = context.work.secretsRead;
  const { value, problems } = attempt(context, candidates[0]);
  const result = problems.length > 0 ? bool(false) : isKnown(value) ? bool(true) : unknown(t.bool);
  return context.work.secretsRead > before ? conceal(result) : result;
}

function converted(node: Node<"call">, context: Context): Value {
  if (!checkArity(node, node.args.length, { parameters: ["value", "type"], variadic: false }, context))
    return unknown();
  const [value, type] = node.args;
  const given = compute(value, context);
  try {
    const constraint = parseTypeConstraint(type);
    return convert(constraint.applyDefaults(given), constraint.type);
  } catch (problem) {
    if (problem instanceof ConversionError) {
      const reason = quoteUnlessConcealed(problem.message, [context], problem.reason);
      return report(context, value.span, "Invalid function argument", `This does not fit the type: ${reason}.`);
    }
    if (!(problem instanceof DiagnosticError)) throw problem;
    context.problems.push(...problem.diagnostics);
    return unknown();
  }
}

function isReference(node: Expression): boolean {
  if (node.kind === "attribute") return isReference(node.object);
  if (node.kind === "index") return isReference(node.collection);
  return node.kind === "splat" ? isReference(node.source) : node.kind === "variable";
}

function failInlineTemplate({ args: [template] }: Node<"call">, context: Context): Value | undefined {
  if (!template || isReference(template)) return undefined;
  const detail = "templatestring() renders a template kept elsewhere, so give it a reference such as local.template.";
  return report(context, template.span, "Invalid function argument", detail);
}
