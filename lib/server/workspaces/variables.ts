import { z } from "zod";
import { variableTypes } from "@/lib/review/variables";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit";
import { db, type Transaction, transaction } from "@/lib/server/database/client";
import { parseInput, refuse } from "@/lib/server/errors";
import { variableNameSchema, variableTextSchema } from "@/lib/server/runs/inputs";
import { outdatePlans } from "@/lib/server/runs/status";
import { seal, unseal } from "@/lib/server/vault";
import { checkVariableText, readTfvars } from "./variable-text";

type Editor = Grant<"workspace.variables">;

export const variableSchema = z.object({
  name: variableNameSchema,
  type: z.enum(variableTypes).default("string"),
  text: variableTextSchema,
  sensitive: z.boolean().default(false),
});

export type WorkspaceVariable = z.output<typeof variableSchema>;

/** A sensitive one's text is null. */
export type VariableListing = Readonly<Omit<WorkspaceVariable, "text"> & { text: string | null }>;

/** With their secrets, for the worker. */
export async function readVariables(workspaceId: string): Promise<WorkspaceVariable[]> {
  const rows = await db().variable.findMany({ where: { workspaceId }, orderBy: { name: "asc" } });
  return rows.flatMap(({ name, type, sensitive, sealedText }) =>
    sealedText ? [{ name, type, sensitive, text: String(unseal(sealedText)) }] : [],
  );
}

export const listVariables = async ({
  workspace,
}: Grant<"workspace.read" | "workspace.variables">): Promise<VariableListing[]> =>
  (await readVariables(workspace.id)).map((variable) => ({
    ...variable,
    text: variable.sensitive ? null : variable.text,
  }));

/** False if the variable was like that already. */
async function store(tx: Transaction, grant: Editor, variable: WorkspaceVariable): Promise<boolean> {
  const { name, type, text } = variable;
  const key = { workspaceId: grant.workspace.id, name };
  const old = await tx.variable.findUnique({ where: { workspaceId_name: key } });
  // Forgetting the flag must not publish a new secret. Deleting the variable is the way to drop it.
  const sensitive = variable.sensitive || (old?.sensitive ?? false);
  checkVariableText(variable, sensitive);
  // A pipeline that sets the same value each time should not make plans stale. For a secret, that would confirm a guess.
  if (!sensitive && old?.sealedText && old.type === type && String(unseal(old.sealedText)) === text) return false;

  const data = { type, sensitive, sealedText: seal(text), updatedById: grant.actor.id };
  await tx.variable.upsert({ where: { workspaceId_name: key }, create: { ...key, ...data }, update: data });
  await audit(tx, grant, "variable.set", sensitive ? `${name} (sensitive)` : name);
  return true;
}

function setVariables(grant: Editor, variables: readonly WorkspaceVariable[]): Promise<void> {
  return transaction(async (tx) => {
    let changed = false;
    for (const variable of variables) changed = (await store(tx, grant, variable)) || changed;
    if (changed) await outdatePlans(tx, grant.workspace.id, `${grant.actor.email} changed the workspace's variables`);
  });
}

export const setVariable = (grant: Editor, variable: WorkspaceVariable): Promise<void> =>
  setVariables(grant, [variable]);

/** All of the file's variables, or none. */
export function importVariables(
  grant: Editor,
  { text, sensitive }: Readonly<{ text: string; sensitive: boolean }>,
): Promise<void> {
  const variables = readTfvars(text, sensitive).map((variable) =>
    parseInput(variableSchema, { ...variable, sensitive }),
  );
  if (variables.length === 0)
    refuse("invalid", "The file sets no variable. It should have lines such as NAME = VALUE.");
  return setVariables(grant, variables);
}

export function deleteVariable(grant: Editor, name: string): Promise<void> {
  return transaction(async (tx) => {
    const { count } = await tx.variable.updateMany({
      where: { workspaceId: grant.workspace.id, name, sealedText: { not: null } },
      data: { sealedText: null, sensitive: false, updatedById: grant.actor.id },
    });
    if (count === 0) refuse("not-found", `The workspace has no variable ${name}.`);
    await audit(tx, grant, "variable.delete", name);
    await outdatePlans(tx, grant.workspace.id, `${grant.actor.email} deleted the variable ${name}`);
  });
}
