import { sourceOf } from "@/lib/config/graph/provider-resolution";
import type { Configuration, VersionPin } from "@/lib/config/module";
import type { Span } from "@/lib/hcl/source";

/** `span` is the first place that names the provider. */
export type Need = Readonly<{ pins: VersionPin[]; span?: Span }>;

/** Every provider that a configuration declares or implies, by source. */
export function requiredProviders({ modules }: Configuration): Map<string, Need> {
  const needs = new Map<string, Need>();
  function note(source: string, span: Span, pin?: VersionPin): void {
    if (!needs.has(source)) needs.set(source, { pins: [], span });
    if (pin) needs.get(source)!.pins.push(pin);
  }
  for (const module of modules) {
    for (const { source, span, pin } of module.requirements.values()) note(source, span, pin);
    for (const { name, span, pin } of module.providers.values()) note(sourceOf(module, name), span, pin);
    for (const { provider, span } of [...module.resources.values(), ...module.ephemerals.values()])
      note(sourceOf(module, provider.name), span);
  }
  return needs;
}
