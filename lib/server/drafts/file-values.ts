// When a variable file takes over from a value that was given to an earlier run.
import { isDeepStrictEqual } from "node:util";
import { autoVariableFiles, isVariableFile } from "@/lib/config/load/file-kinds";
import { parseSource, readSource } from "@/lib/config/load/folder";
import { Report } from "@/lib/config/report";
import type { Expression } from "@/lib/hcl/ast";
import type { RunInputs, RunVariable } from "@/lib/jobs/inputs";
import { memoryFiles } from "@/lib/language/files";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { plansEverything } from "@/lib/server/gate/authors";
import { kindIs } from "@/lib/server/runs/kinds";
import { readFiles } from "@/lib/server/uploads/manifest";

type RunFiles = Pick<RunInputs, "uploadId" | "root" | "varFiles">;

/** The same for a value however it is laid out, in HCL or JSON. Evaluating it is the worker's job, under its limits. */
function spelling(expression: Expression): string {
  switch (expression.kind) {
    case "literal":
      return JSON.stringify(expression.value === null ? null : String(expression.value));
    case "number":
      return JSON.stringify(expression.text);
    case "tuple":
      return `[${expression.items.map(spelling)}]`;
    case "object":
      return `{${expression.entries.map(({ key, value }) => `${spelling(key)}=${spelling(value)}`).sort()}}`;
    default:
      return JSON.stringify(expression, (key, part) => (key === "span" || key === "nameSpan" ? undefined : part));
  }
}

/** What a run's variable files say of each variable, in a form that serves only to compare. */
async function readFileValues({ uploadId, root, varFiles }: RunFiles): Promise<Map<string, string>> {
  const files = memoryFiles(await readFiles(uploadId, isVariableFile), { root, cwd: "/" });
  const automatic = files.stat(".") ? autoVariableFiles(files) : [];
  return new Map(
    [...automatic, ...varFiles].flatMap((path) => {
      // A file that is missing or broken gives nothing here, and fails the plan.
      const body = new Report().attempt(() => parseSource(readSource(files, path)));
      return Array.from(body?.attributes.values() ?? [], ({ name, value }) => [name, spelling(value)] as const);
    }),
  );
}

/** Files that catch up with a typed value plan no changes, so no applied run records that they now give it. */
async function caughtUpSince({ workspaceId, number }: Run): Promise<Set<string>> {
  const unchanged = await db().run.findMany({
    where: { workspaceId, number: { gt: number }, status: "unchanged", ...kindIs("plannedHere") },
    select: { id: true, options: true },
    orderBy: { number: "desc" },
  });
  const latest = unchanged.find(({ options }) => plansEverything(options));
  if (!latest) return new Set();
  const { variableOrigins } = await db().run.findUniqueOrThrow({ where: { id: latest.id } });
  return new Set(variableOrigins.filter(({ origin = "" }) => isVariableFile(origin)).map(({ name }) => name));
}

/**
 * Drops each variable inherited from `base` to which `files` give a new value. The files of the run that a revert goes
 * back to are older than what is inherited, so they displace nothing.
 */
export async function yieldToFiles(
  base: Run,
  carried: readonly RunVariable[],
  files: RunFiles,
  revertedTo?: Run,
): Promise<RunVariable[]> {
  const variables = carried.map((variable) =>
    variable.fromRun && revertedTo ? { ...variable, keptOverRun: revertedTo.number } : variable,
  );
  const numbers = new Set(variables.flatMap(({ fromRun, keptOverRun }) => [fromRun ?? [], keptOverRun ?? []].flat()));
  const isSame =
    base.uploadId === files.uploadId && base.root === files.root && isDeepStrictEqual(base.varFiles, files.varFiles);
  if (isSame || numbers.size === 0) return variables;

  const runs = await db().run.findMany({ where: { workspaceId: base.workspaceId, number: { in: [...numbers] } } });
  const earlier = new Map<number | undefined, Map<string, string>>();
  for (const run of runs) earlier.set(run.number, await readFileValues(run));
  const now = await readFileValues(files);
  const caughtUp = await caughtUpSince(base);
  return variables.filter(({ name, fromRun, keptOverRun }) => {
    if (!fromRun || !now.has(name)) return true;
    const isAsIn = (number?: number): boolean => earlier.get(number)?.get(name) === now.get(name);
    return isAsIn(keptOverRun) || (isAsIn(fromRun) && !caughtUp.has(name));
  });
}
