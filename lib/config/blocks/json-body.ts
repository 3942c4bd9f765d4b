import type { Attribute, Block, Body, Expression, Label } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";

// JSON does not say what is a block and what an argument, so each property is an attribute until a schema asks for it.

export const isJson = (span: Span): boolean => span.file.name.endsWith(".json");

function properties(node: Expression): Attribute[] {
  if (node.kind === "tuple") return node.items.flatMap(properties);
  if (node.kind === "literal" && node.value === null) return [];
  if (node.kind !== "object") fail(node.span, "Incorrect JSON value type", "Write an object, or an array of objects.");
  return node.entries.map(({ key, value }) => ({
    name: key.kind === "literal" ? String(key.value) : "",
    nameSpan: key.span,
    value,
    span: { ...key.span, end: value.span.end },
  }));
}

export function jsonBody(node: Expression): Body {
  const attributes = new Map<string, Attribute>();
  for (const property of properties(node)) {
    // A name may come twice, which is right for blocks. The repeat is kept under a key that no name has.
    const key = attributes.has(property.name) ? `${property.name} ${attributes.size}` : property.name;
    if (property.name !== "//") attributes.set(key, property);
  }
  return { attributes, blocks: [], span: node.span };
}

/** The blocks that a property stands for: one level of nesting for each label, then a body or an array of them. */
export function jsonBlocks({ name: type, value }: Attribute, labelNames: readonly string[]): Block[] {
  function unpack(node: Expression, labels: readonly Label[]): Block[] {
    if (labels.length < labelNames.length) {
      const named = properties(node);
      const detail = `Add a property whose name is the ${labelNames[labels.length]} of this ${type} block.`;
      if (named.length === 0) fail(node.span, "Missing block label", detail);
      return named.flatMap(({ name, nameSpan, value }) => unpack(value, [...labels, { text: name, span: nameSpan }]));
    }
    if (node.kind === "literal" && node.value === null) return [];
    return (node.kind === "tuple" ? node.items : [node]).map((item) => ({
      type,
      labels,
      body: jsonBody(item),
      header: { ...node.span, end: node.span.start + 1 },
      span: item.span,
    }));
  }
  return unpack(value, []);
}
