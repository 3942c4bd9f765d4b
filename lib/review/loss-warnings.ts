import { reconnect } from "@/lib/engine/apply/recheck";
import type { Environment } from "@/lib/engine/environment";
import type { Plan } from "@/lib/engine/types";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import { subjectOf } from "./analyse";
import { creates, deletes } from "./findings/detector";
import { changedUploads } from "./findings/detectors/changed-uploads";
import { dataLoss } from "./findings/detectors/data-loss";
import { volumeLeftBehind } from "./findings/detectors/volume-left-behind";
import { findProblems } from "./findings/find-problems";
import { NOT_CHECKED } from "./findings/finding";

/** The data that goes with a replaced container, which a plan's diff does not show. For the CLI, which has no gate. */
export async function lossWarnings(environment: Environment, plan: Plan): Promise<Diagnostic[]> {
  const changes = plan.changes.filter(
    (change) => change.address.type === "docker_container" && creates(change) && deletes(change),
  );
  if (changes.length === 0 || !plan.options.refresh) return [];
  const providers = changes.map(({ provider }) => provider);
  const subject = subjectOf(plan, await reconnect(environment, plan, providers));
  const findings = await findProblems({ ...subject, changes, wholePlan: plan.changes }, [
    dataLoss,
    changedUploads,
    volumeLeftBehind,
  ]);
  return findings
    .filter(({ code }) => code !== NOT_CHECKED)
    .map(({ address, message, fix }) => warning(undefined, `The new ${address} will lack data`, `${message} ${fix}`));
}
