import { holdsOnlyValues, isConfiguration } from "@/lib/config/load/file-kinds";
import { evaluateInState } from "@/lib/engine/inspect";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { openSnapshot } from "@/lib/evaluation/state";
import { parseExpression } from "@/lib/hcl/parser";
import type { ConsoleAnswer } from "@/lib/jobs/questions";
import type { EncodedState } from "@/lib/jobs/state";
import { consoleAnswer } from "@/lib/language/console";
import { memoryFiles } from "@/lib/language/files";
import { veil } from "@/lib/secrets/veil";
import { sensitive } from "@/lib/values/flags";
import { mapChildren } from "@/lib/values/parts";
import { nullOf, type Value } from "@/lib/values/value";

const LONGEST_ANSWER = 100_000;

/** A configuration file has the defaults of its sensitive variables. */
const mayHoldSecrets = (path: string): boolean => holdsOnlyValues(path) || isConfiguration(path);

/** So that what comes of a secret prints as sensitive, and not as known after apply. */
const printable = (value: Value): Value =>
  value.sensitive ? sensitive(nullOf(value.type)) : mapChildren(value, printable);

export async function evaluateLine(
  evaluation: Evaluation,
  encoded: EncodedState,
  text: string,
): Promise<ConsoleAnswer> {
  const { job } = evaluation;
  try {
    const expression = parseExpression({ name: "<console-input>", text });
    const environment = {
      ...evaluation.offline(),
      files: memoryFiles(new Map([...job.files].filter(([path]) => !mayHoldSecrets(path))), {
        root: job.root,
        cwd: job.workingDirectory,
      }),
    };
    const snapshot = await openSnapshot(evaluation, environment, encoded);
    const stored = snapshot.records.flatMap(({ record: { address, deposed }, value }) =>
      deposed ? [] : { address, value },
    );
    const valueOf = async (part: typeof expression): Promise<Value> =>
      printable(veil(await evaluateInState(environment, snapshot, part, veil, stored)));
    const answer = await consoleAnswer(expression, valueOf);
    return {
      text:
        answer.length > LONGEST_ANSWER
          ? `${answer.slice(0, LONGEST_ANSWER)}\n… The rest is left out. Ask for a part of it.`
          : answer,
    };
  } catch (error) {
    return { diagnostics: evaluation.explain(error) };
  }
}
