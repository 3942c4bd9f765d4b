import type { Body } from "@/lib/hcl/ast";
import { t, type Type } from "@/lib/values/type";
import { type AttributeSchema, type BlockSchema, isReadOnly, type NestedBlockSchema, own } from "./schema";

// Two ways in which a configuration may say less, or say it otherwise, than a plugin's schema has it.

const writtenTypes = new WeakMap<AttributeSchema, Type>();

/** The type to convert an argument to. In a nested attribute, whatever is not required may be left out. */
export function writtenType(attribute: AttributeSchema): Type {
  const { nested, type } = attribute;
  if (!nested) return type;
  if (!writtenTypes.has(attribute)) {
    const members = Object.entries(nested.attributes);
    const element: Type = {
      kind: "object",
      attributes: new Map(members.map(([name, member]) => [name, writtenType(member)])),
      optional: new Set(members.flatMap(([name, { required }]) => (required ? [] : name))),
    };
    writtenTypes.set(attribute, nested.nesting === "single" ? element : t[nested.nesting](element));
  }
  return writtenTypes.get(attribute)!;
}

function asBlocks(type: Type): NestedBlockSchema | undefined {
  if ((type.kind !== "list" && type.kind !== "set") || type.element.kind !== "object") return undefined;
  const members = Array.from(type.element.attributes, ([name, inner]) => [name, { type: inner, optional: true }]);
  return { nesting: type.kind, attributes: Object.fromEntries(members) };
}

/** The legacy SDK has lists and sets of objects, such as a security group's `ingress`, that may be written as blocks. */
export function writtenSchema(schema: BlockSchema, body: Body): BlockSchema {
  let { attributes, blocks } = schema;
  for (const { type, labels } of body.blocks) {
    const name = type === "dynamic" ? (labels[0]?.text ?? type) : type;
    const attribute = own(attributes, name);
    const nested =
      attribute &&
      !isReadOnly(attribute) &&
      !Object.values(attributes).some(({ nested }) => nested) &&
      asBlocks(attribute.type);
    if (!nested) continue;
    attributes = Object.fromEntries(Object.entries(attributes).filter(([other]) => other !== name));
    blocks = { ...blocks, [name]: nested };
  }
  return attributes === schema.attributes ? schema : { attributes, blocks };
}
