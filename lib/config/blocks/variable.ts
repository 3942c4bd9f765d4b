import { headOf } from "@/lib/config/addresses/pattern";
import type { Variable } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block, Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { evaluateConstant } from "@/lib/language/evaluate";
import { traversals } from "@/lib/language/traversals";
import { parseTypeConstraint, type TypeConstraint } from "@/lib/language/type-constraint";
import { ConversionError, convert } from "@/lib/values/convert";
import { deepFlags, quoteUnlessConcealed } from "@/lib/values/flags";
import { t } from "@/lib/values/type";
import type { Value } from "@/lib/values/value";
import { readContent } from "./body";
import { readConditions, readName } from "./common-arguments";
import { constantBool, constantString, literalText, nativeSyntax } from "./constants";

const shape = {
  optional: ["type", "default", "description", "sensitive", "ephemeral", "nullable", "deprecated", "const"],
  blocks: { validation: [] },
};

/** A module block uses these for itself. */
const reservedNames = "source version providers count for_each depends_on lifecycle locals provider _".split(" ");

const applyDefaults = (value: Value): Value => value;
const anything: TypeConstraint = { type: t.dynamic, applyDefaults };

export function readConstraint({ value }: Attribute): TypeConstraint {
  const written = nativeSyntax(value);
  if (literalText(written) !== undefined) fail(value.span, "Invalid quoted type constraints", "Remove the quotes.");
  if (written.kind === "variable" && (written.name === "list" || written.name === "map")) {
    return { type: t[written.name](t.dynamic), applyDefaults };
  }
  return parseTypeConstraint(written);
}

/** The reason may quote a key of the value, so `sensitive` says that the declaration makes it a secret. */
export function conform(
  value: Value,
  { type, applyDefaults }: TypeConstraint,
  blame: Readonly<{ span?: Span; summary: string; subject: string; sensitive?: boolean }>,
): Value {
  try {
    return convert(applyDefaults(value), type);
  } catch (thrown) {
    if (!(thrown instanceof ConversionError)) throw thrown;
    const reason = quoteUnlessConcealed(`: ${thrown.message}`, [blame, deepFlags(value)], "");
    fail(blame.span, blame.summary, `${blame.subject} does not fit its type${reason}.`);
  }
}

const refersTo = (expression: Expression, name: string): boolean =>
  traversals(expression).some((traversal) => headOf(traversal) === `var.${name}`);

export function readVariable(block: Block, report: Report): Variable {
  const content = readContent(block.body, shape, report);
  const flag = (name: string): boolean | undefined => constantBool(content.attributes.get(name), report);
  const name = readName(block.labels[0], "Invalid variable name", report);
  if (reservedNames.includes(name)) {
    report.error(block.labels[0].span, "Invalid variable name", `A module block has its own "${name}". Pick another.`);
  }
  const typeAttribute = content.attributes.get("type");
  const constraint = (typeAttribute && report.attempt(() => readConstraint(typeAttribute))) ?? anything;
  const [sensitive = false, nullable = true] = [flag("sensitive"), flag("nullable")];

  const written = content.attributes.get("default")?.value;
  const summary = "Invalid default value for variable";
  const blame = { span: written?.span, summary, subject: "The default", sensitive };
  const fallback = written && report.attempt(() => conform(evaluateConstant(written), constraint, blame));
  if (fallback?.kind === "null" && !nullable) {
    report.error(written?.span, summary, "A variable with nullable = false cannot default to null.");
  }

  const validations = readConditions(content, "validation", report);
  for (const { condition } of validations.filter(({ condition }) => !refersTo(condition, name))) {
    report.error(condition.span, "Invalid variable validation condition", `The condition must refer to var.${name}.`);
  }
  return {
    ...constraint,
    name,
    parsesText: typeAttribute !== undefined && !["string", "number", "bool"].includes(constraint.type.kind),
    default: fallback,
    defaultSpan: written?.span,
    description: constantString(content.attributes.get("description"), report),
    deprecated: constantString(content.attributes.get("deprecated"), report),
    sensitive,
    ephemeral: flag("ephemeral") ?? false,
    nullable,
    validations,
    span: block.header,
  };
}
