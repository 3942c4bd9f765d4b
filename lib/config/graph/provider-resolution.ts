import { canonicalSource, providerAddress } from "@/lib/config/addresses/provider-source";
import type { Module, ModuleTree, ProviderBlock } from "@/lib/config/module";
import type { Expression } from "@/lib/hcl/ast";

/** `name` is a provider's name in the module, with or without an alias. */
export function sourceOf({ requirements }: Module, name: string): string {
  const [localName] = name.split(".");
  return requirements.get(localName)?.source ?? canonicalSource(localName);
}

export const addressOf = (module: ModuleTree, name: string): string =>
  providerAddress(module.prefix, sourceOf(module, name), name.split(".")[1]);

/** An empty block in a called module only says that the module uses the provider. */
export const configuresProvider = ({ body, repetition }: ProviderBlock): boolean =>
  repetition !== undefined || body.attributes.size + body.blocks.length > 0;

/** The key in the `providers` of the call that makes `callee`. */
export type PassedKey = Readonly<{ callee: ModuleTree; expression: Expression }>;

export type ResolvedProvider = Readonly<{ address: string; block?: ProviderBlock; passedKey?: PassedKey }>;

/**
 * The provider configuration that a name in a module leads to: the module's own block, the one that its caller passes,
 * or the nearest default one above it. The address of an alias that nobody declares comes back as it is.
 */
export function resolveProvider(module: ModuleTree, name: string): ResolvedProvider {
  const address = addressOf(module, name);
  const block = [...module.providers.values()].find((candidate) => addressOf(module, candidate.name) === address);
  if (!module.caller || (block && configuresProvider(block))) return { address, block };
  const passed = module.caller.call.providers.get(name);
  if (!passed)
    return name.includes(".") ? { address } : inheritedProvider(module.caller.module, sourceOf(module, name));
  const resolved = resolveProvider(module.caller.module, passed.name);
  return passed.key ? { ...resolved, passedKey: { callee: module, expression: passed.key } } : resolved;
}

function inheritedProvider(module: ModuleTree, source: string): ResolvedProvider {
  const names = [...module.providers.keys(), ...(module.caller?.call.providers.keys() ?? [])];
  const name = names.find((candidate) => !candidate.includes(".") && sourceOf(module, candidate) === source);
  if (name) return resolveProvider(module, name);
  return module.caller ? inheritedProvider(module.caller.module, source) : { address: providerAddress("", source) };
}
