// Apart from versions.ts, which the web server reads too, and which must therefore evaluate nothing.
import { isConstraint } from "@/lib/config/load/versions";
import type { VersionPin } from "@/lib/config/module";
import type { Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { evaluateConstant } from "@/lib/language/evaluate";
import { toJson } from "@/lib/values/json";

export function readPin(expression: Expression): VersionPin {
  const text = String(toJson(evaluateConstant(expression)));
  if (isConstraint(text)) return { text, span: expression.span };
  fail(expression.span, "Invalid version constraint", 'Write a constraint such as "~> 1.5" or ">= 1.2, < 2.0".');
}
