import { formatPattern, patternOf } from "@/lib/config/addresses/pattern";
import { readContent } from "@/lib/config/blocks/body";
import { configuresProvider, sourceOf } from "@/lib/config/graph/provider-resolution";
import { expansionOf, type ModuleTree } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import { asTraversal } from "@/lib/language/traversals";

/** Whether a call and the module that it calls agree on variables and providers. */
export function checkCall(module: ModuleTree, report: Report): void {
  if (!module.caller) return;
  const { call, module: parent } = module.caller;
  const variables = [...module.variables.values()];
  const required = variables.filter((variable) => !variable.default).map(({ name }) => name);
  const { attributes } = readContent(call.inputs, { required, optional: [...module.variables.keys()] }, report);
  for (const { name, deprecated } of variables) {
    const argument = attributes.get(name);
    if (argument && deprecated) report.warn(argument.span, "Deprecated variable got a value", deprecated);
  }

  for (const alias of [...module.requirements.values()].flatMap(({ aliases }) => aliases)) {
    if (call.providers.has(alias) || module.providers.has(alias)) continue;
    const detail = `The module needs the provider ${alias}. Add providers = { ${alias} = … } to this block.`;
    report.error(call.span, "Missing required provider configuration", detail);
  }
  for (const [name, passed] of call.providers) {
    const [wanted, given] = [sourceOf(module, name), sourceOf(parent, passed.name)];
    if (wanted === given) continue;
    report.error(passed.span, "Provider type mismatch", `In the module ${name} is ${wanted}, but this is ${given}.`);
  }

  const hasOwnProvider = [...module.providers.values()].some(configuresProvider);
  for (let caller: ModuleTree["caller"] = module.caller; caller && hasOwnProvider; caller = caller.module.caller) {
    const repeated = expansionOf(caller.call)?.expression ?? caller.call.dependsOn[0];
    const detail = `Move the provider blocks of ${module.directory} to the root module.`;
    const rivals = caller.call.enabled ? "count, for_each, enabled and depends_on" : "count, for_each, and depends_on";
    if (repeated) report.error(repeated.span, `Module is incompatible with ${rivals}`, detail);
  }
  for (const { span } of module.imports) {
    report.warn(
      span,
      "Import block ignored",
      "As in Terraform, only the root module's import blocks count. Move it there.",
    );
  }
  if (module.backend) {
    report.warn(module.backend.span, "Backend configuration ignored", "Only the root module's backend counts.");
  }
}

export function checkImports({ imports, resources }: ModuleTree, report: Report): void {
  for (const { block, provider } of imports) {
    if (!provider || provider.name === resources.get(block)?.provider.name) continue;
    report.error(
      provider.span,
      "Invalid import provider argument",
      "An import uses the provider of its resource block. Set it there.",
    );
  }
  const seen = new Set<string>();
  for (const target of imports.flatMap(({ to }) => asTraversal(to) ?? [])) {
    const address = formatPattern(patternOf(target));
    const summary = `Duplicate import configuration for "${address}"`;
    if (seen.has(address)) report.error(target.span, summary, "Remove one of the two import blocks.");
    seen.add(address);
  }
}
