import { checkLimit } from "@/lib/hcl/limits";
import type { Mapping, Sequence, Value } from "@/lib/values/value";

type Size = Readonly<{ count: number; depth: number }>;

const LEAF: Size = { count: 1, depth: 0 };
const WORTH_REMEMBERING = 100;
const sizes = new WeakMap<object, Size>();

/** Values share their parts, so a few lines can describe one that nothing could ever walk or print. */
export function checkSize(value: Value): Size {
  const content = "entries" in value ? value.entries : "items" in value && value.items;
  return content ? (sizes.get(content) ?? measure(content)) : LEAF;
}

function measure(content: Mapping["entries"] | Sequence["items"]): Size {
  const size = { count: 1, depth: 1 };
  content.forEach((child: Value) => {
    const inner = checkSize(child);
    size.count += inner.count;
    size.depth = Math.max(size.depth, inner.depth + 1);
  });
  checkLimit("parts", size.count);
  checkLimit("nesting", size.depth);
  if (size.count >= WORTH_REMEMBERING) sizes.set(content, size);
  return size;
}
