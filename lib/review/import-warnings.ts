import { reconnect } from "@/lib/engine/apply/recheck";
import type { Environment } from "@/lib/engine/environment";
import type { Plan } from "@/lib/engine/types";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import type { DockerProvider } from "@/lib/providers/docker/provider";
import { recordKey } from "@/lib/state/state";
import { valueAt } from "@/lib/values/path";

/** A warning for each Docker object that a plan imports, if it has settings that no configuration can hold. */
export async function importWarnings(environment: Environment, plan: Plan): Promise<Diagnostic[]> {
  const imports = plan.changes.filter(({ importId }) => importId !== undefined);
  if (imports.length === 0) return [];
  const providers = imports.map(({ provider }) => provider);
  const { connections } = await reconnect(environment, plan, providers);
  const warnings: Diagnostic[] = [];
  for (const change of imports) {
    const [provider, id] = [connections.get(change.provider)?.provider, valueAt(change.before, ["id"])];
    if (!provider || !("leftOut" in provider) || id?.kind !== "string") continue;
    const settings = await (provider as DockerProvider).leftOut(change.address.type, id.value);
    if (settings.length === 0) continue;
    const summary = `${recordKey(change)} has settings that its configuration cannot hold`;
    const when = /delete/.test(change.action) ? "This plan replaces it" : "When a run next makes it anew, it does so";
    warnings.push(warning(undefined, summary, `${when} without ${settings.join(", ")}.`));
  }
  return warnings;
}
