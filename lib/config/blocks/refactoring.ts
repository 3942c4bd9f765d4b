import { type AddressPattern, endsInModule, formatPattern, patternOf } from "@/lib/config/addresses/pattern";
import type { Import, Move, Removal } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block, Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { blocksOfType, expressionOf, readContent } from "./body";
import { constantBool, nativeSyntax, staticTraversal } from "./constants";
import { readProviderUse } from "./provider";
import { readProvisioners } from "./provisioner";

const readPattern = (attribute: Attribute | undefined, report: Report): AddressPattern | undefined =>
  attribute && report.attempt(() => patternOf(staticTraversal(nativeSyntax(attribute.value))));

const isData = (pattern: AddressPattern): boolean => pattern[pattern.length - 1].name.startsWith("data.");

export function readMove({ body, header }: Block, report: Report): Move | undefined {
  const { attributes } = readContent(body, { required: ["from", "to"] }, report);
  const [from, to] = [readPattern(attributes.get("from"), report), readPattern(attributes.get("to"), report)];
  if (!from || !to) return undefined;
  if (endsInModule(from) === endsInModule(to)) return { from, to, span: header };
  return report.error(header, 'Invalid "moved" addresses', "Move a resource to a resource, or a module to a module.");
}

export function readRemoval({ body, header }: Block, report: Report): Removal | undefined {
  const shape = { required: ["from"], blocks: { lifecycle: [], provisioner: ["type"], connection: [] } };
  const content = readContent(body, shape, report);
  const written = content.attributes.get("from");
  const from = readPattern(written, report);
  if (!from) return undefined;
  const keyed = from.find(({ key }) => key !== undefined);
  if (keyed) {
    const summary = `${endsInModule([keyed]) ? "Module" : "Resource"} instance keys not allowed`;
    report.error(written?.value.span, summary, "A removed block covers every instance. Leave the key out.");
  } else if (isData(from)) {
    report.error(written?.value.span, "Data source address not allowed", "Just delete the data block.");
  }
  const provisioners = readProvisioners(content, report);
  for (const { span } of provisioners.filter(({ when }) => when !== "destroy" || endsInModule(from))) {
    report.error(
      span,
      "Invalid provisioner block",
      "Here a provisioner needs when = destroy, and a resource to run for.",
    );
  }
  const [lifecycle] = blocksOfType(content, "lifecycle");
  const destroy = lifecycle && readContent(lifecycle.body, { optional: ["destroy"] }, report).attributes.get("destroy");
  return { from, destroy: constantBool(destroy, report) ?? true, provisioners, span: header };
}

/** The same reference with each `[key]` given to `replace`, which returns another key or none. */
export function replaceKeys(reference: Expression, replace: (key: Expression) => Expression | undefined): Expression {
  if (reference.kind === "attribute") return { ...reference, object: replaceKeys(reference.object, replace) };
  if (reference.kind !== "index") return reference;
  const collection = replaceKeys(reference.collection, replace);
  const key = replace(reference.key);
  return key ? { ...reference, collection, key } : collection;
}

export function readImport({ body, header }: Block, report: Report): Import | undefined {
  const shape = { required: ["to"], optional: ["id", "for_each", "provider"] };
  const { attributes } = readContent(body, shape, report);
  const [written, id, forEach, provider] = ["to", ...shape.optional].map((name) => attributes.get(name));
  if (!written) return undefined;
  if (!id) fail(header, "Invalid import block", "Set id to the object's identifier.");
  const to = nativeSyntax(written.value);
  const block = patternOf(staticTraversal(replaceKeys(to, () => undefined)));
  if (endsInModule(block) || isData(block)) fail(to.span, "Invalid import address", "Name an instance of a resource.");
  return {
    block: formatPattern(block),
    to,
    id: expressionOf(id),
    forEach: forEach && expressionOf(forEach),
    provider: provider && readProviderUse(provider.value, report),
    span: header,
  };
}
