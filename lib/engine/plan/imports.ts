import { blockAddress, formatAddress, fromPattern, type InstanceAddress } from "@/lib/config/addresses/address";
import { patternOf } from "@/lib/config/addresses/pattern";
import { staticTraversal } from "@/lib/config/blocks/constants";
import { replaceKeys } from "@/lib/config/blocks/refactoring";
import type { NodeOf } from "@/lib/config/graph/nodes";
import { expand, failUnknown } from "@/lib/engine/walk/expansion";
import { bind, type ModuleInstance, scopeOf } from "@/lib/engine/walk/scope";
import type { Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { tryConvert } from "@/lib/values/convert";
import { quoteUnlessConcealed } from "@/lib/values/flags";
import { formatNumber } from "@/lib/values/number";
import { t } from "@/lib/values/type";
import type { Flags } from "@/lib/values/value";

export type ImportRequest = Readonly<{
  address: InstanceAddress;
  id: string;
  span?: Span;
  isIdConcealed?: boolean;
  /** The keys in its address. */
  keys?: readonly Flags[];
}>;

/** The target, fit for a message. */
export const quoteTarget = ({ address, keys = [] }: ImportRequest): string =>
  quoteUnlessConcealed(formatAddress(address), keys, `an instance of ${blockAddress(address)}`);

/** The same reference, with each key worked out, and those keys. */
export function withKnownKeys(written: Expression, scope: Scope): { reference: Expression; keys: Flags[] } {
  const keys: Flags[] = [];
  const reference = replaceKeys(written, (expression) => {
    const [key, { span }] = [evaluate(expression, scope), expression];
    const isAllowed = !key.sensitive && !key.ephemeral;
    keys.push(key);
    if (isAllowed && key.kind === "string") return { kind: "literal", value: key.value, span };
    if (isAllowed && key.kind === "number") return { kind: "number", text: formatNumber(key.value), span };
    fail(
      span,
      "Invalid index key",
      "This key must be a string or a number that is known when planning, and no secret.",
    );
  });
  return { reference, keys };
}

/** What an `import` block asks for. Validation only looks for mistakes, and gets nothing. */
export function evaluateImport(node: NodeOf<"import">, instance: ModuleInstance): ImportRequest[] {
  const { to, id: expression, forEach } = node.import;
  const outer = scopeOf(instance, node.references);
  const repetition = forEach && ({ kind: "for_each", expression: forEach } as const);
  return (expand(repetition, outer, true) ?? failUnknown(repetition!)).flatMap(({ binding }) => {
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
    const { reference, keys } = withKnownKeys(to, scope);
    const address = fromPattern(patternOf(staticTraversal(reference)));
    return [{ address, id: id.value, span: to.span, isIdConcealed: id.concealed, keys }];
  });
}
