import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { parseExpression } from "@/lib/hcl/parser";
import { asTraversal } from "@/lib/language/traversals";
import { compareStrings } from "@/lib/values/text";
import { type AddressPattern, endsInModule, formatKey, type InstanceKey, patternOf } from "./pattern";

export type ModuleStep = Readonly<{ name: string; key: InstanceKey }>;
export type InstanceAddress = Readonly<{
  module: readonly ModuleStep[];
  mode: "managed" | "data";
  type: string;
  name: string;
  key: InstanceKey;
}>;

export const resourceName = ({ mode, type, name }: Pick<InstanceAddress, "mode" | "type" | "name">): string =>
  `${mode === "data" ? "data." : ""}${type}.${name}`;

/** What goes before the address of everything in a module instance: nothing at the root, else `module.a["x"].`. */
export const modulePrefix = (steps: readonly ModuleStep[]): string =>
  steps.reduce((prefix, { name, key }) => `${prefix}module.${name}${formatKey(key)}.`, "");

export const formatModule = (steps: readonly ModuleStep[]): string => modulePrefix(steps).slice(0, -1);

export const formatAddress = (address: InstanceAddress): string =>
  modulePrefix(address.module) + resourceName(address) + formatKey(address.key);

/** The block that declares an instance: its address without any key. */
export const blockAddress = (address: InstanceAddress): string =>
  address.module.reduce((prefix, { name }) => `${prefix}module.${name}.`, "") + resourceName(address);

export const toPattern = (address: InstanceAddress): AddressPattern => [
  ...address.module.map(({ name, key }) => ({ name: `module.${name}`, key })),
  { name: resourceName(address), key: address.key },
];

export const toModuleSteps = (pattern: AddressPattern): ModuleStep[] =>
  pattern.map(({ name, key }) => ({ name: name.slice("module.".length), key }));

/** The pattern must end in a resource. */
export function fromPattern(pattern: AddressPattern): InstanceAddress {
  const last = pattern[pattern.length - 1];
  const [name, type, data] = last.name.split(".").reverse();
  return { module: toModuleSteps(pattern.slice(0, -1)), mode: data ? "data" : "managed", type, name, key: last.key };
}

/** Reads the address of a module, a resource or an instance, as typed after `-target`. */
export function parsePattern(text: string, summary = "Invalid address"): AddressPattern {
  try {
    const traversal = asTraversal(parseExpression({ name: "<address>", text }));
    if (traversal) return patternOf(traversal);
  } catch (thrown) {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
  }
  const example = 'docker_container.web["a"] or module.db, in single quotes if a shell reads it';
  fail(undefined, summary, `${text} is no address. Write one like ${example}.`);
}

export function parseAddress(text: string, summary = "Invalid address"): InstanceAddress {
  const pattern = parsePattern(text, summary);
  if (endsInModule(pattern)) fail(undefined, summary, `${text} is a module. Name one of its resources.`);
  return fromPattern(pattern);
}

/** Whether the address lies within the pattern. With no key on its last step, that means every instance. */
export function covers(pattern: AddressPattern, address: InstanceAddress): boolean {
  const steps = toPattern(address);
  return pattern.every(
    ({ name, key }, index) =>
      name === steps[index]?.name && (key === steps[index].key || (key === undefined && index === pattern.length - 1)),
  );
}

function compareKeys(a: InstanceKey, b: InstanceKey): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return compareStrings(a, b);
  const kinds = ["undefined", "number", "string"];
  return kinds.indexOf(typeof a) - kinds.indexOf(typeof b);
}

/** Terraform's order: outer modules first, and data sources before resources. */
export function compareAddresses(a: InstanceAddress, b: InstanceAddress): number {
  if (a.module.length !== b.module.length) return a.module.length - b.module.length;
  for (let index = 0; index < a.module.length; index++) {
    const { name, key } = a.module[index];
    const order = compareStrings(name, b.module[index].name) || compareKeys(key, b.module[index].key);
    if (order !== 0) return order;
  }
  return (
    compareStrings(a.mode, b.mode) ||
    compareStrings(a.type, b.type) ||
    compareStrings(a.name, b.name) ||
    compareKeys(a.key, b.key)
  );
}
