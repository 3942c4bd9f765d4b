import { resolveProvider } from "@/lib/config/graph/provider-resolution";
import type { ModuleTree, ProviderName, Repetition } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import { traversals } from "@/lib/language/traversals";

const textOf = ({ expression: { span } }: Repetition): string =>
  span.file.text.slice(span.start, span.end).replace(/\s/g, "");

const repeatsAlike = (one: Repetition, other?: Repetition): other is Repetition =>
  other?.kind === one.kind && textOf(one) === textOf(other) && traversals(one.expression).length > 0;

/** Whether each use of a provider has a key just where the provider has `for_each`. */
export function checkProviderKeys(module: ModuleTree, report: Report): void {
  function check(user: "resource" | "module", { name, key, span }: ProviderName, repetition?: Repetition): void {
    if (!name.includes(".")) return;
    const { block, passedKey } = resolveProvider(module, name);
    const forEach = passedKey ? undefined : block?.repetition;
    const summary = `Invalid ${user} provider configuration`;
    if (forEach && !key)
      report.error(span, summary, `${name} has for_each, so pick an instance, as in ${name}[each.key].`);
    else if (key && !forEach) report.error(span, summary, `This module has no ${name} with for_each. Remove the key.`);
    else if (forEach && repeatsAlike(forEach, repetition)) {
      const detail =
        `A key that is removed takes its instance of ${name} along, which is needed to destroy what it made. ` +
        "Repeat this block over a part of the provider's collection, so that a key can leave here first.";
      report.warn(repetition.expression.span, `Provider configuration for_each matches ${user}`, detail);
    }
  }
  for (const { provider, repetition } of [...module.resources.values(), ...module.ephemerals.values()])
    check("resource", provider, repetition);
  for (const { providers, repetition } of module.calls.values())
    for (const passed of providers.values()) check("module", passed, repetition);
}
