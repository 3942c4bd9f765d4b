import { type InstanceAddress, fromPattern } from "@/lib/config/address";
import { staticTraversal } from "@/lib/config/constants";
import type { NodeOf } from "@/lib/config/nodes";
import { patternOf } from "@/lib/config/pattern";
import { replaceKeys } from "@/lib/config/refactoring-blocks";
import type { Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { type Scope, evaluate } from "@/lib/language/evaluate";
import { tryConvert } from "@/lib/values/convert";
import { hasFlags } from "@/lib/values/flags";
import { formatNumber } from "@/lib/values/number";
import { t } from "@/lib/values/type";
import { expand, refuseUnknown } from "./expansion";
import { type ModuleInstance, bind, scopeOf } from "./scope";

export type ImportRequest = Readonly<{ address: InstanceAddress; id: string; span?: Span }>;

/** The same reference, with each key worked out. */
export const withKnownKeys = (reference: Expression, scope: Scope): Expression =>
  replaceKeys(reference, (expression) => {
    const [key, { span }] = [evaluate(expression, scope), expression];
    if (!hasFlags(key) && key.kind === "string") return { kind: "literal", value: key.value, span };
    if (!hasFlags(key) && key.kind === "number") return { kind: "number", text: formatNumber(key.value), span };
    fail(
      span,
      "Invalid index key",
      "This key must be a string or a number that is known when planning, and no secret.",
    );
  });

/** What an `import` block asks for. Validation only looks for mistakes, and gets nothing. */
export function evaluateImport(node: NodeOf<"import">, instance: ModuleInstance): ImportRequest[] {
  const { to, id: expression, forEach } = node.import;
  const outer = scopeOf(instance, node.references);
  const repetition = forEach && ({ kind: "for_each", expression: forEach } as const);
  return (expand(repetition, outer, true) ?? refuseUnknown(repetition!)).flatMap(({ binding }) => {
    const scope = bind(outer, binding);
    const id = tryConvert(evaluate(expression, scope), t.string);
    if (scope.phase === "validate" && id && id.kind !== "null") return [];
    if (id?.kind !== "string" || id.value === "" || id.ephemeral) {
      fail(
        expression.span,
        "Invalid import id argument",
        "The id must be a string that is known when planning, and not empty.",
      );
    }
    if (id.sensitive)
      fail(expression.span, "Invalid import id argument", "The id shows in the plan, so it cannot be sensitive.");
    const address = fromPattern(patternOf(staticTraversal(withKnownKeys(to, scope))));
    return [{ address, id: id.value, span: to.span }];
  });
}
