import { fail } from "@/lib/hcl/diagnostic";
import type { Step, Traversal } from "@/lib/language/traversals";
import type { Path } from "@/lib/values/value";

export const stepKey = (step: Step): string | number => (step.kind === "attribute" ? step.name : step.key);
export const keysOf = ({ root, steps }: Traversal): Path => [root, ...steps.map(stepKey)];

/** The first two names of a reference, such as `each.key`. */
export const headOf = (traversal: Traversal): string => keysOf(traversal).slice(0, 2).join(".");

export const namesResource = (root: string): boolean =>
  !["var", "local", "module", "count", "each", "self", "path", "terraform"].includes(root);

const PLAIN_KEY = /^[\w-]*$/;

export function formatKey(key: InstanceKey): string {
  if (typeof key !== "string") return key === undefined ? "" : `[${key}]`;
  return PLAIN_KEY.test(key) ? `["${key}"]` : `[${JSON.stringify(key).replace(/([$%])\{/g, "$1$1{")}]`;
}

export const formatPattern = (pattern: AddressPattern): string =>
  pattern.map(({ name, key }) => name + formatKey(key)).join(".");

export const endsInModule = (pattern: AddressPattern): boolean =>
  pattern[pattern.length - 1].name.startsWith("module.");

/** Reads a reference as the address of a module, a resource, or an instance of either. */
export function patternOf({ root, steps, span }: Traversal): AddressPattern {
  const rest: Step[] = [{ kind: "attribute", name: root }, ...steps];
  const invalid = (summary = "Invalid address"): never =>
    fail(span, summary, 'Write an address such as docker_container.web, docker_container.web["a"] or module.db.');
  function takeName(summary?: string): string {
    const step = rest.shift();
    return step?.kind === "attribute" ? step.name : invalid(summary);
  }
  function takeKey(): InstanceKey {
    const key = rest[0]?.kind === "index" ? stepKey(rest.shift()!) : undefined;
    return typeof key === "number" && !Number.isInteger(key) ? invalid() : key;
  }

  const pattern = [];
  while (rest.length > 0) {
    const first = takeName();
    if (first === "module") {
      pattern.push({ name: `module.${takeName("Invalid address operator")}`, key: takeKey() });
      continue;
    }
    if (!namesResource(first)) invalid();
    const type = first === "resource" ? takeName() : first === "data" ? `data.${takeName()}` : first;
    pattern.push({ name: `${type}.${takeName()}`, key: takeKey() });
    if (rest.length > 0) invalid();
  }
  return pattern;
}

export type InstanceKey = number | string | undefined;

/** An address, or the start of one, as steps named `module.db`, `docker_image.web` or `data.docker_network.back`. */
export type AddressPattern = readonly Readonly<{ name: string; key: InstanceKey }>[];
