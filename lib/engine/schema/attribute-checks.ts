import { stepKey } from "@/lib/config/addresses/pattern";
import type { GraphNode, NodeOf } from "@/lib/config/graph/nodes";
import type { Reference } from "@/lib/config/graph/references";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";
import type { Type } from "@/lib/values/type";
import type { Path } from "@/lib/values/value";
import { type BlockSchema, blockType, own } from "./schema";

// These checks hold inside try() and in a branch that is not taken, so they are made on the syntax.

const unsupported = (span: Span, name: string | number, known: Iterable<string>): never =>
  fail(span, "Unsupported attribute", `There is no attribute "${name}" here.${didYouMean(String(name), known)}`);

function checkTypePath(type: Type, path: Path, span: Span): void {
  if (path.length === 0 || type.kind === "dynamic" || type.kind === "tuple") return;
  const step = path[0];
  const rest = path.slice(1);
  if (type.kind === "set") fail(span, "Invalid index", "A set has no order. Use a for expression, or tolist().");
  if (type.kind === "object")
    return checkTypePath(
      type.attributes.get(String(step)) ?? unsupported(span, step, type.attributes.keys()),
      rest,
      span,
    );
  if (type.kind === "map" || (type.kind === "list" && !Number.isNaN(Number(step))))
    return checkTypePath(type.element, rest, span);
  if (typeof step === "number") fail(span, "Invalid index", `A ${type.kind} has no elements.`);
  unsupported(span, step, []);
}

export function checkSchemaPath(schema: BlockSchema, path: Path, span: Span): void {
  const nested = path.length > 1 ? own(schema.blocks, String(path[0])) : undefined;
  if (!nested) return checkTypePath(blockType(schema), path, span);
  const [name, next, ...rest] = path;
  if (nested.nesting === "single") return checkSchemaPath(nested, [next, ...rest], span);
  if (nested.nesting === "set") {
    fail(span, "Cannot index a set value", `The ${name} blocks have no order. Use a for expression, or tolist().`);
  }
  if (nested.nesting === "list" && Number.isNaN(Number(next))) {
    fail(span, "Invalid operation", `${name} is a list of blocks. Pick one, as in ${name}[0].${next}.`);
  }
  checkSchemaPath(nested, rest, span);
}

/** The attribute that a reference to a resource reads, without the key of the instance. */
export const attributePath = ({ rest }: Reference, { resource }: NodeOf<"resource">): Path =>
  rest.slice(resource.repetition ? 1 : 0).map(stepKey);

/** Each reference of a node, with the address prefix of the module that it is written in. */
export const placedReferences = ({
  references,
  argumentReferences,
  module,
}: GraphNode): [Reference, GraphNode["module"]][] => [
  ...references.map((reference): [Reference, typeof module] => [reference, module]),
  ...argumentReferences.map((reference): [Reference, typeof module] => [reference, module.caller!.module]),
];
