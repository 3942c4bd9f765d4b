import { Execution } from "@/lib/engine/execution";
import { atPresent, storedValue } from "@/lib/engine/inspect";
import type { Instance } from "@/lib/engine/walk/purpose";
import { Walk } from "@/lib/engine/walk/walk";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { openSnapshot } from "@/lib/evaluation/state";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { EncodedState } from "@/lib/jobs/state";
import { evaluate } from "@/lib/language/evaluate";
import type { Vacancy } from "@/lib/providers/docker/inventory";
import { isConcealed } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";

/** The name that an instance asks for on the host that goes by `hostNames`, if that is known and no secret. */
function nameOn(hostNames: readonly string[], { node, scope, connection }: Instance): string | undefined {
  const host = valueAt(connection.config, ["host"]);
  if (host?.kind === "string" && !hostNames.includes(host.value)) return undefined;
  const written = node.resource.body.attributes.get("name");
  const name = written && unlessInvalid(() => evaluate(written.value, scope));
  return name?.kind === "string" && !isConcealed(name) ? name.value : undefined;
}

/** What the files declare on the workspace's host and state lacks, as after a forget. */
export async function findVacancies(evaluation: Evaluation, encoded: EncodedState): Promise<Vacancy[]> {
  const environment = evaluation.offline();
  const { state, variables } = await openSnapshot(evaluation, environment, encoded);
  const hostNames = evaluation.job.hosts.find(({ isWorkspaceHost }) => isWorkspaceHost)?.names ?? [];
  const execution = new Execution(environment);
  const vacancies: Vacancy[] = [];
  await new Walk(execution, {
    ...atPresent(environment, variables),
    phase: "apply",
    failedCondition: "none",
    allowsUnknownInstances: true,
    visitInstance(instance) {
      const { key, address } = instance;
      const name = address.mode === "managed" && !state.records.has(key) && nameOn(hostNames, instance);
      if (name) vacancies.push({ address: key, type: address.type, name });
      return storedValue(execution, state.records, instance);
    },
  }).run();
  return vacancies;
}
