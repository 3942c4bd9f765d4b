import type { ModuleTree, Repetition } from "@/lib/config/module";
import { fail } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";
import type { Step, Traversal } from "@/lib/language/traversals";

export type Reference = Readonly<{
  /** The names as written: `["data", "docker_network", "back"]`. */
  names: readonly string[];
  /** What the reference names in its module: `var.port`, `local.tags`, `module.db` or `data.docker_network.back`. */
  name: string;
  /** The one output of a module that it reads, when that is plain to see. */
  output?: string;
  /** The fixed steps after the names. */
  rest: readonly Step[];
  span: Span;
}>;

/** What the place of an expression offers besides the module's declarations. */
export type Surroundings = Readonly<{ repetition?: Repetition; self?: boolean; check?: string }>;

const builtins = new Map([
  ["path", ["module", "root", "cwd"]],
  ["terraform", ["workspace", "applying"]],
  ["count", ["index"]],
  ["each", ["key", "value"]],
]);

function leadingNames({ root, steps, span }: Traversal): string[] {
  const first = steps.at(0);
  const second = steps.at(1);
  if (first?.kind === "attribute") {
    if (root !== "data" && root !== "resource" && root !== "ephemeral") return [root, first.name];
    if (second?.kind === "attribute") return [root, first.name, second.name];
  }
  const detail = `A reference looks like var.NAME or TYPE.NAME. If you meant the text "${root}", put it in quotes.`;
  fail(span, "Invalid reference", detail);
}

function checkBuiltin([root, name]: readonly string[], span: Span, { repetition }: Surroundings): void {
  const known = builtins.get(root)!;
  if (!known.includes(name)) fail(span, `Invalid "${root}" attribute`, `${root} has ${known.join(", ")}.`);
  if (root === "count" && repetition?.kind !== "count") {
    fail(span, 'Reference to "count" in non-counted context', "count.index exists only inside a block with count.");
  }
  if (root === "each" && repetition?.kind !== "for_each") {
    const summary =
      name === "key" ? 'Reference to "each" in context without for_each' : "each.value cannot be used in this context";
    fail(span, summary, `each.${name} exists only inside a block with for_each.`);
  }
}

function failUndeclared({ name, span }: Reference, module: ModuleTree): never {
  const hint = name.startsWith("locals.")
    ? ` Did you mean "${name.replace("locals", "local")}"?`
    : didYouMean(name, [...module.resources.keys(), ...module.ephemerals.keys()]);
  fail(span, "Reference to undeclared resource", `This module has no ${name}.${hint}`);
}

function failKey({ name, span }: Reference, step: Step, repetition: Repetition | undefined): never {
  if (!repetition || step.kind === "index")
    fail(span, "Unexpected resource instance key", `${name} has neither count nor for_each. Remove the key.`);
  const { kind } = repetition;
  const example = `${name}[${kind === "count" ? "0" : '"KEY"'}].${step.name}`;
  fail(span, "Missing resource instance key", `${name} has ${kind}, so pick an instance, as in ${example}.`);
}

function checkResource(reference: Reference, module: ModuleTree, { check }: Surroundings): void {
  const { name, rest, span } = reference;
  const resource = module.resources.get(name) ?? module.ephemerals.get(name) ?? failUndeclared(reference, module);
  if (resource.check && resource.check !== check) {
    fail(span, "Reference to scoped resource", `${name} can be used only inside the check "${resource.check}".`);
  }
  if (rest.length > 0 && rest[0].kind !== (resource.repetition ? "index" : "attribute"))
    failKey(reference, rest[0], resource.repetition);
}

function declared(reference: Reference, noun: string, among: ReadonlyMap<string, unknown>): Reference {
  const name = reference.names[1];
  if (among.has(name)) return reference;
  const detail = `This module has no ${noun} "${name}".${didYouMean(name, among.keys())}`;
  fail(reference.span, `Reference to undeclared ${noun}`, detail);
}

/** Undefined for what no block declares, such as `path.module`. Throws a DiagnosticError for what does not exist. */
export function resolveReference(
  traversal: Traversal,
  module: ModuleTree,
  surroundings: Surroundings,
): Reference | undefined {
  const { root, steps, span } = traversal;
  if (root === "self") {
    if (surroundings.self) return undefined;
    fail(span, 'Invalid "self" reference', "self exists only in a provisioner or a postcondition.");
  }
  if (root === "template" || root === "lazy" || root === "arg") {
    fail(span, "Reserved symbol name", `Write a resource of this type as resource.${root}.NAME.`);
  }
  const names = leadingNames(traversal);
  if (builtins.has(root)) return void checkBuiltin(names, span, surroundings);

  const name = (root === "resource" ? names.slice(1) : names).join(".");
  const reference = { names, name, rest: steps.slice(names.length - 1), span };
  if (root === "var") return declared(reference, "input variable", module.variables);
  if (root === "local") return declared(reference, "local value", module.locals);
  if (root === "module")
    return { ...declared(reference, "module", module.calls), output: outputRead(reference, module) };
  checkResource(reference, module, surroundings);
  return reference;
}

function outputRead({ names, rest }: Reference, module: ModuleTree): string | undefined {
  const child = module.children.get(names[1])!;
  const isRepeated = child.caller?.call.repetition !== undefined;
  if (isRepeated && rest[0]?.kind !== "index") return undefined;
  const step = rest[isRepeated ? 1 : 0];
  return step?.kind === "attribute" && child.outputs.has(step.name) ? step.name : undefined;
}
