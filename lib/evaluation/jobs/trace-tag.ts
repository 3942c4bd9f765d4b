// Finds what sets an image's tag by trying: each place that has the version is changed, and kept if an image follows.
// So a tag is found through any function, file or module, with no rule for each.
import { holdsOnlyValues, isConfiguration } from "@/lib/config/load/file-kinds";
import type { GraphNode } from "@/lib/config/graph/nodes";
import { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import { Evaluation } from "@/lib/evaluation/evaluation";
import { openSnapshot } from "@/lib/evaluation/state";
import { resolve, variableInputs } from "@/lib/evaluation/variables";
import type { Body, Expression } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { Job } from "@/lib/jobs/job";
import type { EncodedState } from "@/lib/jobs/state";
import type { TagChange, TagEdits } from "@/lib/jobs/updates";
import { evaluate } from "@/lib/language/evaluate";
import { fullName, parseReference, withoutTag } from "@/lib/providers/docker/image/reference";
import { IMAGE_PATHS } from "@/lib/review/images/needs";
import { patternOf } from "@/lib/review/updates/tags";
import { recordKey } from "@/lib/state/state";
import { isConcealed } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import type { Path, Value } from "@/lib/values/value";

const MOST_TRIES = 500;
const LARGEST_FILE = 2 ** 20;

/** A text that may hold the version. `put` gives a job with another text in its place. */
type Holder = Readonly<{ path?: string; text: string; put(job: Job, text: string): Job }>;

function holdersOf({ files, variables, workspaceVariables }: Job): Holder[] {
  const inVariables = (list: "variables" | "workspaceVariables", all: readonly { text: string }[]): Holder[] =>
    all.map((variable, at) => ({
      text: variable.text,
      put: (job, text) => ({ ...job, [list]: job[list].map((one, index) => (index === at ? { ...one, text } : one)) }),
    }));
  // A fetched module is not ours to edit. Latin-1 keeps every other byte of a file as it is.
  const own = [...files].filter(
    ([path, { content }]) => content.length <= LARGEST_FILE && !/(^|\/)\.terraform\//.test(path),
  );
  const isLikely = (path: string): number => +(isConfiguration(path) || holdsOnlyValues(path));
  const inFiles = own
    .sort(([one], [other]) => isLikely(other) - isLikely(one))
    .map(([path, file]): Holder => ({
      path,
      text: Buffer.from(file.content).toString("latin1"),
      put: (job, text) => ({
        ...job,
        files: new Map(job.files).set(path, { ...file, content: Buffer.from(text, "latin1") }),
      }),
    }));
  return [...inVariables("variables", variables), ...inVariables("workspaceVariables", workspaceVariables), ...inFiles];
}

/** In JSON syntax a nested block is an argument, and in a dynamic block the arguments are under `content`. */
function expressionsAt({ attributes, blocks }: Body, [step, ...rest]: Path): Expression[] {
  const argument = attributes.get(String(step));
  if (argument) return [argument.value];
  return blocks.flatMap(({ type, labels, body }) => {
    if (type === step) return expressionsAt(body, rest.slice(1));
    return type === "dynamic" && labels[0]?.text === step ? expressionsAt(body, ["content", ...rest]) : [];
  });
}

function imageExpressions(node: GraphNode): Expression[] {
  if (node.kind !== "resource") return [];
  const { type, mode, body } = node.resource;
  const path = mode === "data" && type === "docker_registry_image" ? ["name"] : IMAGE_PATHS.get(type);
  return path ? expressionsAt(body, path) : [];
}

const textsIn = (value: Value): string[] =>
  isConcealed(value) ? [] : value.kind === "string" ? [value.value] : children(value).flatMap(textsIn);

function imageNames(evaluation: Evaluation, objects: ReadonlyMap<string, Value>): string[] {
  const { job, files } = evaluation;
  const environment = evaluation.offline();
  const variables = resolve(job, environment.configuration, variableInputs(job, files), { partial: true }).values;
  const evaluator = new LazyEvaluator(
    { ...environment, variables },
    (key) => objects.get(key),
    new Date().toISOString(),
  );
  return [...evaluator.graph.values()].flatMap((node) =>
    imageExpressions(node).flatMap((expression) =>
      evaluator.instances(node).flatMap(({ scope }) => unlessInvalid(() => textsIn(evaluate(expression, scope))) ?? []),
    ),
  );
}

export async function traceTag(
  evaluation: Evaluation,
  state: EncodedState,
  { name, tag }: TagChange,
): Promise<TagEdits> {
  const { records } = await openSnapshot(evaluation, evaluation.offline(), state);
  const objects = new Map(records.map(({ record, value }) => [recordKey(record), value]));
  const wanted = fullName(`${withoutTag(name)}:${tag}`);
  const countIn = (job: Job): number =>
    unlessInvalid(() => imageNames(new Evaluation(job, evaluation.link), objects))?.filter(
      (one) => fullName(one) === wanted,
    ).length ?? 0;

  const [from, to] = [parseReference(name).tag!, tag].map((one) => patternOf(one)!.version);
  const version = new RegExp(`(?<!\\d\\.?)${from.replaceAll(".", "\\.")}(?!\\.?\\d)`, "g");
  const original = evaluation.job;
  const lines = new Map<string, number[]>();
  let [job, count, tries] = [original, countIn(original), 0];
  for (const { path, put, text: before } of holdersOf(original)) {
    let text = before;
    for (const { index } of before.matchAll(version)) {
      if (++tries > MOST_TRIES) break;
      const at = index + text.length - before.length;
      const edited = text.slice(0, at) + to + text.slice(at + from.length);
      const tried = put(job, edited);
      const found = countIn(tried);
      if (found <= count) continue;
      [job, count, text] = [tried, found, edited];
      if (path) lines.set(path, [...(lines.get(path) ?? []), before.slice(0, index).split("\n").length]);
    }
  }
  return {
    whyNone: job !== original ? undefined : count > 0 ? "is-set" : tries > MOST_TRIES ? "too-many-places" : undefined,
    files: Array.from(lines, ([path, lines]) => ({
      path,
      lines,
      content: Buffer.from(job.files.get(path)!.content).toString("base64"),
    })),
    runVariables: job.variables.filter((one) => !original.variables.includes(one)),
    workspaceVariables: job.workspaceVariables.filter((one) => !original.workspaceVariables.includes(one)),
  };
}
