import { z } from "zod";
import type { RunInputs, RunVariable } from "@/lib/jobs/inputs";
import { variableTypes } from "@/lib/review/variables";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { unsealJson } from "@/lib/server/storage/vault";
import { sharedSince } from "@/lib/server/variable-sets/shared";

export const variableNameSchema = z
  .string()
  .trim()
  .max(200)
  .regex(
    /^[\p{L}_][\p{L}\p{N}_-]*$/u,
    "A variable's name has letters, digits, dashes and underscores, and starts with a letter.",
  );

export const variableTextSchema = z.string().max(1_000_000, "A variable can hold at most a million characters.");

/** With no type, the text is read as `-var` reads it. A null text takes back the value of the run that this one is based on. */
export const runVariableSchema = z.object({
  name: variableNameSchema,
  type: z.enum(variableTypes).optional(),
  text: variableTextSchema.nullable(),
});

export const inputsOf = ({
  workspaceId,
  uploadId,
  root,
  varFiles,
  sealedVariables,
  sensitiveNames,
  concealedNames,
  modules,
}: Run): RunInputs => ({
  workspaceId,
  uploadId,
  root,
  varFiles,
  variables: unsealJson(sealedVariables),
  sensitiveNames,
  concealedNames: concealedNames ?? [],
  modules: modules ?? undefined,
});

export type GivenVariable = z.output<typeof runVariableSchema> & Pick<RunVariable, "isPromoted">;

/**
 * An earlier run's variables under the new ones. A variable of the workspace or of a set that was set since then wins over
 * the earlier run's, though not over a promoted one while the run `continuesPromotion`.
 */
export async function carryVariables(
  base: Run | null,
  given: readonly GivenVariable[],
  continuesPromotion = false,
): Promise<Pick<RunInputs, "variables" | "sensitiveNames" | "concealedNames">> {
  const fresh = given.flatMap(({ text, ...variable }) => (text === null ? [] : [{ ...variable, text }]));
  if (!base) return { variables: fresh, sensitiveNames: [], concealedNames: [] };

  const { variables, sensitiveNames, concealedNames } = inputsOf(base);
  const isKept = ({ isPromoted, fromRun }: RunVariable): boolean => continuesPromotion && !!isPromoted && !fromRun;
  const kept = new Set(variables.filter(isKept).map(({ name }) => name));
  const own = await db().variable.findMany({
    where: { workspaceId: base.workspaceId, updatedAt: { gt: base.createdAt }, sealedText: { not: null } },
  });
  const newer = [...own.map(({ name }) => name), ...(await sharedSince(base.workspaceId, base.createdAt))].filter(
    (name) => !kept.has(name),
  );
  const overridden = new Set([...given.map(({ name }) => name), ...newer]);
  const renewed = new Set([...fresh.map(({ name }) => name), ...newer]);
  return {
    variables: [
      ...variables
        .filter(({ name }) => !overridden.has(name))
        .map((variable) => (isKept(variable) ? variable : { fromRun: base.number, ...variable })),
      ...fresh,
    ],
    sensitiveNames: sensitiveNames.filter((name) => !renewed.has(name)),
    concealedNames: concealedNames.filter((name) => !renewed.has(name)),
  };
}
