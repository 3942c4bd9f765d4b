import type { Report } from "@/lib/config/report";
import type { Attribute, Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { parseJsonString } from "@/lib/hcl/json";
import { evaluateConstant } from "@/lib/language/evaluate";
import { asTraversal, type Traversal } from "@/lib/language/traversals";
import { tryConvert } from "@/lib/values/convert";
import { t, type Type } from "@/lib/values/type";
import type { Value } from "@/lib/values/value";
import { isJson } from "./json-body";

// These arguments are read before anything is evaluated, so they can use neither references nor functions.

function constantOfType(attribute: Attribute | undefined, type: Type, report: Report): Value | undefined {
  if (!attribute) return undefined;
  const written = report.attempt(() => evaluateConstant(attribute.value));
  const value = written && tryConvert(written, type);
  if (value && value.kind !== "null") return value;
  return report.error(attribute.value.span, "Unsuitable value type", `"${attribute.name}" takes a plain ${type.kind}.`);
}

export function constantString(attribute: Attribute | undefined, report: Report): string | undefined {
  const value = constantOfType(attribute, t.string, report);
  return value?.kind === "string" ? value.value : undefined;
}

export function constantBool(attribute: Attribute | undefined, report: Report): boolean | undefined {
  const value = constantOfType(attribute, t.bool, report);
  return value?.kind === "bool" ? value.value : undefined;
}

export const literalText = (expression: Expression): string | undefined =>
  expression.kind === "literal" && typeof expression.value === "string" ? expression.value : undefined;

/** JSON has no way to write a reference or a type but in a string. */
export const nativeSyntax = (expression: Expression): Expression =>
  isJson(expression.span) ? parsedText(expression) : expression;

export const parsedText = (expression: Expression): Expression =>
  expression.kind === "literal" && typeof expression.value === "string" ? parseJsonString(expression) : expression;

/** Terraform 0.11 wrote some references and keywords in quotes, and that is still accepted. */
export function unquoted(expression: Expression, report: Report): Expression {
  if (literalText(expression) === undefined) return expression;
  if (!isJson(expression.span)) report.warn(expression.span, "Quoted references are deprecated", "Remove the quotes.");
  return report.attempt(() => parsedText(expression)) ?? expression;
}

export function staticList(attribute: Attribute | undefined, report: Report): readonly Expression[] {
  if (!attribute) return [];
  if (attribute.value.kind === "tuple") return attribute.value.items;
  report.error(attribute.value.span, "Invalid expression", `Write "${attribute.name}" as a list, in square brackets.`);
  return [];
}

export const staticTraversal = (expression: Expression): Traversal =>
  asTraversal(expression) ??
  fail(expression.span, "Invalid expression", "Only a plain reference fits here: names and constant keys, unquoted.");

export function keyword(expression: Expression): string | undefined {
  return expression.kind === "variable" ? expression.name : literalText(expression);
}
