import { recordValue } from "@/lib/engine/inspect";
import { decodeVariables } from "@/lib/engine/plan/file";
import { ProviderError } from "@/lib/engine/provider";
import { reconceal } from "@/lib/engine/reconceal";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { encodeOutputs } from "@/lib/evaluation/state";
import { concealVariables, isPassedOn, resolve, variableInputs } from "@/lib/evaluation/variables";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { OldRun, Remade } from "@/lib/jobs/remake";
import { decodeState } from "@/lib/jobs/state";
import type { DiagnosticView } from "@/lib/review/location";
import { viewResource } from "@/lib/review/resources";
import { secretsToErase } from "@/lib/secrets/texts";
import { encodeRecord } from "@/lib/state/encoding";
import type { StateRecord } from "@/lib/state/state";
import type { Value } from "@/lib/values/value";

/** Evaluates a run of release 0.1.0 again, to find what its redacted copies should have hidden. */
export async function remake(
  evaluation: Evaluation,
  { state, before, encodedVariables, masked }: OldRun,
): Promise<Remade | undefined> {
  const { job, files, redact } = evaluation;
  const environment = unlessInvalid(() => evaluation.offline());
  // Files that do not load were never evaluated.
  if (!environment) return undefined;
  const { configuration, providers } = environment;
  let given: ReadonlyMap<string, Value> = new Map();
  let problems: DiagnosticView[] = [];
  try {
    given = encodedVariables
      ? decodeVariables(encodedVariables)
      : resolve(job, configuration, variableInputs(job, files), { partial: true }).values;
  } catch (error) {
    problems = evaluation.explain(error);
  }
  const variables = concealVariables(job, configuration, given);
  const found = await reconceal(environment, { state: decodeState(state), variables }, masked);

  // What a plugin that is gone had made cannot be opened.
  const open = (record: StateRecord): Promise<Value | undefined> =>
    recordValue(providers, record).catch((error: unknown) =>
      error instanceof ProviderError ? undefined : Promise.reject(error),
    );
  const records: Remade["records"][number][] = [];
  for (const record of found.state.records.values()) {
    const value = await open(record);
    if (value)
      records.push({ full: Buffer.from(encodeRecord(record)), redacted: viewResource(record, redact.value(value)) });
  }
  const earlier = await Promise.all(Array.from(before ? decodeState(before).records.values() : [], open));
  const earlierOutputs = before ? [...decodeState(before).outputs.values()] : [];
  return {
    records,
    outputs: encodeOutputs(evaluation, found.state),
    secrets: secretsToErase([
      ...variables.values(),
      ...found.values,
      ...earlier.filter((value) => !!value),
      ...earlierOutputs,
    ]),
    secretVariables: [...configuration.root.variables.keys()].filter((name) => isPassedOn(configuration, name)),
    diagnostics: [...problems, ...evaluation.view(found.diagnostics)],
  };
}
