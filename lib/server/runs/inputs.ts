import { z } from "zod";
import type { RunInputs } from "@/lib/jobs/inputs";
import { variableTypes } from "@/lib/review/variables";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { unsealJson } from "@/lib/server/storage/vault";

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

/** An earlier run's variables under the new ones. A workspace variable set since then wins over the earlier run's. */
export async function carryVariables(
  base: Run | null,
  given: readonly z.output<typeof runVariableSchema>[],
): Promise<Pick<RunInputs, "variables" | "sensitiveNames" | "concealedNames">> {
  const fresh = given.flatMap(({ text, ...variable }) => (text === null ? [] : [{ ...variable, text }]));
  if (!base) return { variables: fresh, sensitiveNames: [], concealedNames: [] };

  const newer = await db().variable.findMany({
    where: { workspaceId: base.workspaceId, updatedAt: { gt: base.createdAt }, sealedText: { not: null } },
  });
  const overridden = new Set([...given, ...newer].map(({ name }) => name));
  const renewed = new Set([...fresh, ...newer].map(({ name }) => name));
  const { variables, sensitiveNames, concealedNames } = inputsOf(base);
  return {
    variables: [
      ...variables
        .filter(({ name }) => !overridden.has(name))
        .map((variable) => ({ fromRun: base.number, ...variable })),
      ...fresh,
    ],
    sensitiveNames: sensitiveNames.filter((name) => !renewed.has(name)),
    concealedNames: concealedNames.filter((name) => !renewed.has(name)),
  };
}
