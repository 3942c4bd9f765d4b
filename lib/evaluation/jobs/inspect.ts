import { groupBy } from "@/lib/collections/maps";
import type { VariableInput } from "@/lib/config/load/variables";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { resolve, variableSources, viewVariables } from "@/lib/evaluation/variables";
import type { Inspection } from "@/lib/review/variables";
import type { Value } from "@/lib/values/value";

/** Each file and each value is read by itself, so that a bad one leaves the others as they are. */
export function inspect(evaluation: Evaluation): Inspection {
  const { job, files, redact } = evaluation;
  const diagnostics: Inspection["diagnostics"][number][] = [];
  function attempt<Result>(work: () => Result, variable?: string): Result | undefined {
    try {
      return work();
    } catch (error) {
      for (const diagnostic of evaluation.explain(error)) diagnostics.push({ ...diagnostic, variable });
    }
  }

  const configuration = attempt(() => evaluation.environment().configuration);
  if (!configuration) return { variables: [], diagnostics };
  const inputs: VariableInput[] = variableSources(job, files).flatMap(
    ({ read, variable }) => attempt(read, variable) ?? [],
  );
  const declared = configuration.root.variables;
  const values = new Map<string, Value>();
  const byName = groupBy(inputs, ({ name }) => name);
  for (const name of new Set([...declared.keys(), ...byName.keys()])) {
    const value = attempt(
      () => resolve(job, configuration, byName.get(name) ?? [], { only: name }).values.get(name),
      name,
    );
    if (value) values.set(name, value);
  }
  return { variables: viewVariables(job, configuration, inputs, values, redact), diagnostics };
}
