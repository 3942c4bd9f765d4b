import { keysOf } from "@/lib/config/addresses/pattern";
import { canonicalSource, parseSource } from "@/lib/config/addresses/provider-source";
import type { ProviderBlock, ProviderName, Requirement } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block, Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { isName } from "@/lib/hcl/lexer";
import { evaluateConstant } from "@/lib/language/evaluate";
import { asTraversal } from "@/lib/language/traversals";
import { expressionOf, takeContent } from "./body";
import { constantString, literalText, parsedText, staticList } from "./constants";
import { readPin } from "./pin";

export function readProviderName(expression: Expression, report: Report): ProviderName {
  const { span } = expression;
  // The parser takes the null provider's name for the keyword.
  const isNull = (part: Expression): boolean => part.kind === "literal" && part.value === null;
  const written = parsedText(expression);
  if (isNull(written)) return { name: "null", span };
  if (written.kind === "attribute" && isNull(written.object)) return { name: `null.${written.name}`, span };
  const traversal = asTraversal(written);
  if (traversal && traversal.steps.length <= 1 && traversal.steps[0]?.kind !== "index") {
    return { name: keysOf(traversal).join("."), span };
  }
  report.error(span, "Invalid provider configuration reference", "Write a provider's name, or NAME.ALIAS.");
  return { name: "", span };
}

/** A provider's name where it may pick an instance, as in `docker.on[each.key]`. */
export function readProviderUse(expression: Expression, report: Report): ProviderName {
  const written = parsedText(expression);
  if (written.kind !== "index" || written.collection.kind !== "attribute") return readProviderName(expression, report);
  return { name: readProviderName(written.collection, report).name, key: written.key, span: expression.span };
}

const reserved = ["count", "depends_on", "source"];

export function readProvider({ labels: [{ text }], body, header }: Block, report: Report): ProviderBlock {
  const { attributes, rest } = takeContent(body, { optional: ["alias", "version", "for_each", ...reserved] }, report);
  for (const { name, nameSpan } of attributes.values()) {
    if (reserved.includes(name)) {
      report.error(nameSpan, "Reserved argument name in provider block", `A provider block cannot have "${name}".`);
    } else if (name === "version") {
      const summary = "Version constraints inside provider configuration blocks are deprecated";
      report.warn(nameSpan, summary, "Move it to required_providers.");
    }
  }
  if (!/^[a-z\d]+(-[a-z\d]+)*$/.test(text)) {
    report.error(header, "Invalid provider local name", "A provider's name has lower-case letters, digits and dashes.");
  }
  const version = attributes.get("version");
  const pin = version && report.attempt(() => readPin(version.value));
  const alias = constantString(attributes.get("alias"), report);
  if (alias !== undefined && !isName(alias)) {
    const detail = `"${alias}" is no name: use letters, digits, underscores and dashes.`;
    report.error(undefined, "Invalid provider configuration alias", detail);
  }
  const forEach = attributes.get("for_each");
  if (forEach && alias === undefined) {
    const detail = "A provider's default configuration has one instance. Give this block an alias.";
    report.error(forEach.value.span, 'Alias required when using "for_each"', detail);
  }
  const repetition = forEach && ({ kind: "for_each", expression: expressionOf(forEach) } as const);
  return { name: alias === undefined ? text : `${text}.${alias}`, body: rest, repetition, pin, span: header };
}

/** One entry of `required_providers`: an object, or the version alone. */
export function readRequirement(attribute: Attribute, report: Report): Requirement {
  const { name, value, span } = attribute;
  const invalid = (where: Expression): never =>
    fail(where.span, "Invalid required_providers object", 'Write { source = "NAMESPACE/NAME", version = "…" }.');
  if (value.kind === "tuple") invalid(value);
  if (value.kind !== "object") return { source: canonicalSource(name), pin: readPin(value), aliases: [], span };

  const fields = new Map<string, Expression>();
  for (const { key, value: field } of value.entries) {
    const fieldName = literalText(key) ?? "";
    if (!["source", "version", "configuration_aliases"].includes(fieldName)) invalid(key);
    fields.set(fieldName, field);
  }
  const [source, version, aliases] = [fields.get("source"), fields.get("version"), fields.get("configuration_aliases")];
  const text = source && evaluateConstant(source);
  if (text && text.kind !== "string") fail(source.span, "Invalid source", "A provider's source is a string.");
  return {
    source: text ? parseSource(text.value, source.span) : canonicalSource(name),
    pin: version && readPin(version),
    aliases: staticList(aliases && { ...attribute, name: "configuration_aliases", value: aliases }, report).map(
      (alias) => readProviderName(alias, report).name,
    ),
    span,
  };
}
