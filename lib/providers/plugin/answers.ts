import { type CallContext, type Problem, ProviderError, type Stored } from "@/lib/engine/provider";
import { type BlockSchema, blockType, emptyBlocks, innerSchema, mapBlocks, own } from "@/lib/engine/schema/schema";
import { mapChildren } from "@/lib/values/parts";
import { nullOf, type Path, type Value } from "@/lib/values/value";
import { unpack } from "./packing";
import type { Note, WireObject, WirePath } from "./protocol";

// From what a plugin answers to what the engine takes.

const WARNING = 2;

export const pathOf = ({ steps }: WirePath): Path => steps.flatMap((step) => step[step.choice] ?? []);

export const problemsOf = (notes: readonly Note[]): Problem[] =>
  notes.map(({ severity, summary, detail, path }) => ({
    severity: severity === WARNING ? "warning" : "error",
    summary,
    detail,
    path: path ? pathOf(path) : undefined,
  }));

export const hasErrors = (problems: readonly Problem[]): boolean =>
  problems.some(({ severity }) => severity === "error");

export function throwErrors(problems: readonly Problem[], context?: CallContext): void {
  if (hasErrors(problems)) throw new ProviderError(problems);
  for (const problem of problems) context?.warn(problem);
}

export const pluginBug = (summary: string, what: string): Problem => ({
  severity: "error",
  summary,
  detail: `${what}. This is a bug in the provider.`,
});

/** The legacy SDK gives null for no blocks; and whatever a plugin returns, a write-only value is never kept. */
export function tidy(schema: BlockSchema, value: Value): Value {
  return mapChildren(value, (child, step) => {
    const name = String(step);
    if (own(schema.attributes, name)?.writeOnly) return nullOf(schema.attributes[name].type);
    const inner = innerSchema(schema, name);
    if (!inner) return child;
    if (child.kind === "null" && own(schema.blocks, name)) return emptyBlocks(inner);
    return mapBlocks(inner, child, (block) => tidy(inner, block));
  });
}

/** Undefined for a null. */
export function objectOf(schema: BlockSchema, wire: WireObject): Stored | undefined {
  let value: Value;
  try {
    value = unpack(wire.value, blockType(schema));
  } catch (thrown) {
    const what = `Its answer does not fit its schema: ${(thrown as Error).message}`;
    throw new ProviderError([pluginBug("Provider produced invalid object", what)]);
  }
  if (value.kind === "null") return undefined;
  return {
    value: tidy(schema, value),
    private: wire.private?.length ? Buffer.from(wire.private).toString("base64") : undefined,
  };
}
