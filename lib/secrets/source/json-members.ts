import type { Expression } from "@/lib/hcl/ast";

/** The members of an object in a `.tf.json` file, where a list of objects means the same as one. */
export const membersOf = (json?: Expression): [string, Expression][] => {
  if (json?.kind === "tuple") return json.items.flatMap(membersOf);
  return json?.kind === "object"
    ? json.entries.map(({ key, value }) => [key.kind === "literal" ? String(key.value) : "", value])
    : [];
};
