import { remember } from "@/lib/collections/maps";
import { loadConfiguration } from "@/lib/config/load/load";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { decodeVariables } from "@/lib/engine/plan/file";
import type { Plan } from "@/lib/engine/types";
import type { Inputs } from "@/lib/engine/walk/lazy-evaluator";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { EarlierRun, EarlierRuns } from "@/lib/jobs/plan";
import { memoryFiles } from "@/lib/language/files";
import { looksBack } from "@/lib/review/causes/cause-finder";
import { recordKey } from "@/lib/state/state";
import type { Evaluation } from "./evaluation";

function inputsOf(evaluation: Evaluation, { root, files: uploaded, encodedVariables }: EarlierRun): Inputs | undefined {
  const { job } = evaluation;
  const files =
    !uploaded && root === job.root
      ? evaluation.files
      : memoryFiles(uploaded ?? job.files, { root, cwd: job.workingDirectory });
  return unlessInvalid(() => {
    const variables = decodeVariables(encodedVariables);
    return { configuration: loadConfiguration(files), files, variables, workspace: job.terraformWorkspace };
  });
}

/** The inputs that each changing object was last applied with. */
export function earlierInputs(
  evaluation: Evaluation,
  plan: Plan,
  { whole, partial, wasEdited }: EarlierRuns,
): Map<ResourceChange, Inputs | undefined> {
  const loaded = new Map<EarlierRun, Inputs | undefined>();
  return new Map(
    plan.changes.filter(looksBack).map((change) => {
      const writer = plan.priorState.records.get(recordKey(change))?.writtenBy;
      const run = partial.find(({ id }) => id === writer) ?? (writer || !wasEdited ? whole : undefined);
      return [change, run && remember(loaded, run, () => inputsOf(evaluation, run))];
    }),
  );
}
