import { holdsOnlyValues, isConfiguration } from "@/lib/config/load/file-kinds";
import { evaluateInState } from "@/lib/engine/inspect";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { openSnapshot } from "@/lib/evaluation/state";
import { parseExpression } from "@/lib/hcl/parser";
import type { ConsoleAnswer } from "@/lib/jobs/questions";
import type { EncodedState } from "@/lib/jobs/state";
import { consoleAnswer } from "@/lib/language/console";
import { memoryFiles } from "@/lib/language/files";
import { isConcealed, sensitive } from "@/lib/values/flags";
import { children, mapChildren, someValue } from "@/lib/values/parts";
import { innerTypes, t, type Type } from "@/lib/values/type";
import { nullOf, object, tuple, unknown, type Value } from "@/lib/values/value";

const LONGEST_ANSWER = 100_000;

/** A configuration file has the defaults of its sensitive variables. */
const mayHoldSecrets = (path: string): boolean => holdsOnlyValues(path) || isConfiguration(path);

const hasAttributes = (type: Type): boolean => type.kind === "object" || innerTypes(type).some(hasAttributes);

/** An object's keys are part of its type. */
const hasSecretKeys = (value: Value): boolean =>
  someValue(value, ({ concealed, type }) => concealed === true && hasAttributes(type));

/** An expression never gets a secret, so not even its errors can tell anything of one. */
function veil(value: Value): Value {
  if (isConcealed(value)) return sensitive(unknown(hasSecretKeys(value) ? t.dynamic : value.type));
  if (!hasSecretKeys(value)) return mapChildren(value, veil);
  // The value's own type would still name the keys.
  const veiled = mapChildren(value, veil);
  return "entries" in veiled ? object(veiled.entries) : tuple(children(veiled));
}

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
