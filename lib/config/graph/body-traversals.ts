import { expressionOf } from "@/lib/config/blocks/body";
import { keyword, literalText } from "@/lib/config/blocks/constants";
import { isJson } from "@/lib/config/blocks/json-body";
import type { Attribute, Body, Expression } from "@/lib/hcl/ast";
import { type Traversal, traversals } from "@/lib/language/traversals";

/** Every reference in a body and its blocks, but for those to the iterators of `dynamic` blocks. */
export function bodyTraversals({ attributes, blocks }: Body): Traversal[] {
  const nested = blocks.flatMap(({ type, labels, body }) => {
    if (type !== "dynamic") return bodyTraversals(body);
    const [forEach, renamed] = [body.attributes.get("for_each"), body.attributes.get("iterator")];
    const iterator = renamed ? keyword(renamed.value) : labels[0]?.text;
    const inside = bodyTraversals(body).filter(({ root }) => root !== iterator);
    // The collection is evaluated outside the loop, where the iterator's name may mean something else.
    return [...inside, ...(forEach ? traversals(forEach.value).filter(({ root }) => root === iterator) : [])];
  });
  const own: Traversal[] = [];
  attributes.forEach((attribute) => attributeTraversals(attribute).forEach((traversal) => own.push(traversal)));
  return own.concat(nested);
}

function attributeTraversals(attribute: Attribute): Traversal[] {
  const all = traversals(expressionOf(attribute));
  if (!isJson(attribute.span)) return all;
  const iterators = jsonIterators([attribute.name], attribute.value);
  return all.filter(({ root }) => !iterators.includes(root));
}

/** Without a schema JSON's blocks cannot be told from its objects, so any `dynamic` property counts as one. */
function jsonIterators(keys: readonly string[], node: Expression): (string | undefined)[] {
  if (node.kind === "tuple") return node.items.flatMap((item) => jsonIterators(keys, item));
  if (node.kind !== "object") return keys.at(-3) === "dynamic" && keys.at(-1) === "iterator" ? [literalText(node)] : [];
  return node.entries.flatMap(({ key, value }) => [
    ...(keys.at(-1) === "dynamic" ? [literalText(key)] : []),
    ...jsonIterators([...keys, literalText(key) ?? ""], value),
  ]);
}
