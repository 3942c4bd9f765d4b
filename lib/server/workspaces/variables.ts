import { z } from "zod";
import { remember } from "@/lib/collections/maps";
import type { WorkspaceVariable } from "@/lib/jobs/inputs";
import { listed } from "@/lib/review/findings/detector";
import { originInSet, variableTypes } from "@/lib/review/variables";
import type { Abridged } from "@/lib/secrets/redacted";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Variable, Workspace } from "@/lib/server/database/generated/client";
import { editSetting, type Editor as AnyEditor, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { parseInput, refuse } from "@/lib/server/errors";
import { findLastApplied } from "@/lib/server/history/versions";
import { variableNameSchema, variableTextSchema } from "@/lib/server/runs/inputs";
import { kindIs } from "@/lib/server/runs/kinds";
import { outdatePlans } from "@/lib/server/runs/status";
import { seal, type Sealed, unseal } from "@/lib/server/storage/vault";
import { reaching, readShared } from "@/lib/server/variable-sets/shared";
import { checkVariableText, readTfvars } from "./variable-text";

type Editor = Grant<"workspace.variables">;

const RUNS_CONSULTED = 20;

export const variableSchema = z.object({
  name: variableNameSchema,
  type: z.enum(variableTypes).default("string"),
  text: variableTextSchema,
  sensitive: z.boolean().default(false),
});

/** The text is null if the variable is sensitive, or if the configuration makes it secret. */
export type VariableListing = Readonly<Omit<WorkspaceVariable, "text"> & { text: string | null; version: string }> &
  Abridged;

const rowsOf = (tx: Transaction, workspaceId: string, name?: string): Promise<Variable[]> =>
  tx.variable.findMany({ where: { workspaceId, name, sealedText: { not: null } }, orderBy: { name: "asc" } });

/** A workspace's variable, or a set's. */
type Stored = Pick<Variable, "name" | "type" | "sensitive" | "sealedText">;

const opened = ({ name, type, sensitive, sealedText }: Stored): WorkspaceVariable => ({
  name,
  type,
  sensitive,
  text: String(unseal(sealedText!)),
});

const versionOfRow = (row?: Stored): string => versionOf(row?.sealedText);

export const versionOfAll = (workspaceId: string, variables: readonly Saved[]): string =>
  versionOf([workspaceId, variables.map(({ version }) => version)]);

const oneVariable = ({ workspace }: Editor, name: string): Setting<Variable | undefined> => ({
  what: `The variable ${name}`,
  load: async (tx) => (await rowsOf(tx, workspace.id, name))[0],
  version: versionOfRow,
});

const allVariables = ({ workspace }: Editor): Setting<Variable[]> => ({
  what: "One of the workspace's variables",
  load: (tx) => rowsOf(tx, workspace.id),
  version: (rows) =>
    versionOfAll(
      workspace.id,
      rows.map((row) => ({ version: versionOfRow(row) })),
    ),
});

/** A workspace's variables with their secrets, for the worker. Those of its sets come first, as a later one wins. */
export const readVariables = async (workspaceId: string): Promise<WorkspaceVariable[]> => [
  ...(await readShared(workspaceId)),
  ...(await rowsOf(db(), workspaceId)).map(opened),
];

/** What the applied files make secret, and the latest ones that could be read. */
async function concealedNamesOf(workspace: Workspace): Promise<Set<string>> {
  async function latest(planOnly: boolean) {
    const recent = await db().run.findMany({
      where: { workspaceId: workspace.id, planOnly, ...kindIs("plannedHere") },
      select: { concealedNames: true, variableOrigins: true },
      orderBy: { number: "desc" },
      take: RUNS_CONSULTED,
    });
    return recent.find(({ variableOrigins }) => variableOrigins.length > 0);
  }
  const runs = [await latest(false), await latest(true), await findLastApplied(workspace)];
  return new Set(runs.flatMap((run) => run?.concealedNames ?? []));
}

type Takers = Readonly<{ workspaces: readonly Workspace[]; project: { workspaces: readonly Workspace[] } | null }>;

/** Gives a function for the names that the files of any workspace that gets a set make secret. It reads each workspace once. */
export function setConcealer(): (set: Takers) => Promise<Set<string>> {
  const known = new Map<string, Promise<Set<string>>>();
  return async ({ project, workspaces }) => {
    const concealed = new Set<string>();
    for (const workspace of [...(project?.workspaces ?? []), ...workspaces])
      for (const name of await remember(known, workspace.id, () => concealedNamesOf(workspace))) concealed.add(name);
    return concealed;
  };
}

/** Of the values that sets give the workspace, those that are secret by some workspace's files, and not by their own flag. */
export async function concealedInSets(workspaceId: string): Promise<Readonly<{ set: string; name: string }>[]> {
  const open = { sensitive: false };
  const sets = await db().variableSet.findMany({
    where: { ...reaching(workspaceId), variables: { some: open } },
    include: {
      variables: { where: open, select: { name: true } },
      workspaces: true,
      project: { include: { workspaces: true } },
    },
  });
  const concealedIn = setConcealer();
  const found = [];
  for (const set of sets) {
    const concealed = await concealedIn(set);
    found.push(...set.variables.flatMap(({ name }) => (concealed.has(name) ? { set: set.name, name } : [])));
  }
  return found;
}

export const listingOf = (row: Stored, concealed: ReadonlySet<string>): VariableListing => ({
  ...opened(row),
  ...((row.sensitive || concealed.has(row.name)) && { text: null }),
  version: versionOfRow(row),
});

export async function listVariables({
  workspace,
}: Grant<"workspace.read" | "workspace.variables">): Promise<VariableListing[]> {
  const concealed = await concealedNamesOf(workspace);
  return (await rowsOf(db(), workspace.id)).map((row) => listingOf(row, concealed));
}

/** `losesTo` is the origin of the value that wins over it here. */
export type SharedListing = Omit<VariableListing, "version"> &
  Readonly<{ set: string; isFromProject: boolean; losesTo?: string }>;

/** What variable sets give the workspace, highest precedence first. */
export async function listShared({ workspace }: Grant<"workspace.read">): Promise<SharedListing[]> {
  const shared = await readShared(workspace.id);
  if (shared.length === 0) return [];
  const [concealed, own] = [await concealedInSets(workspace.id), await rowsOf(db(), workspace.id)];
  const isHidden = ({ set, name, sensitive }: (typeof shared)[number]): boolean =>
    sensitive || concealed.some((one) => one.set === set && one.name === name);
  const winners = new Map(shared.map(({ name, set }) => [name, originInSet(set)]));
  for (const { name } of own) winners.set(name, "the workspace");
  return shared
    .map((variable) => ({
      ...variable,
      text: isHidden(variable) ? null : variable.text,
      losesTo: winners.get(variable.name) === originInSet(variable.set) ? undefined : winners.get(variable.name),
    }))
    .sort((one, other) => +one.isFromProject - +other.isFromProject);
}

type Replacement = Readonly<{
  data?: Pick<Stored, "type" | "sensitive"> & { sealedText: Sealed };
  auditDetail?: string;
}>;

/** What to store in place of `row`, if anything, and what to audit. */
export function replacementFor(grant: AnyEditor, variable: WorkspaceVariable, row?: Stored): Replacement {
  const { name, type } = variable;
  const old = row && opened(row);
  // A browser's text area drops carriage returns, which is no edit by its user.
  const isUntouched = "version" in grant && old?.text.replace(/\r\n?/g, "\n") === variable.text;
  const text = isUntouched ? old.text : variable.text;
  // Forgetting the flag must not publish a new secret. Deleting the variable is the way to drop it.
  const sensitive = variable.sensitive || (old?.sensitive ?? false);
  checkVariableText(variable, sensitive);
  // Setting the same value changes nothing. A secret cannot be guessed by that, as the first wrong guess replaces it.
  const isSame = old?.type === type && old.text === text && old.sensitive === sensitive;
  return {
    data: isSame ? undefined : { type, sensitive, sealedText: seal(text) },
    auditDetail: sensitive ? `${name} (sensitive)` : isSame ? undefined : name,
  };
}

async function store(tx: Transaction, grant: Editor, variable: WorkspaceVariable, row?: Variable): Promise<void> {
  const { data: value, auditDetail } = replacementFor(grant, variable, row);
  if (auditDetail) await audit(tx, grant, "variable.set", auditDetail);
  if (!value) return;
  const key = { workspaceId: grant.workspace.id, name: variable.name };
  const data = { ...value, updatedById: grant.actor.id };
  await tx.variable.upsert({ where: { workspaceId_name: key }, create: { ...key, ...data }, update: data });
}

const outdate = (tx: Transaction, { workspace, actor }: Editor): Promise<void> =>
  outdatePlans(tx, workspace.id, `${actor.email} changed the workspace's variables`);

export async function setVariable(grant: Editor, variable: WorkspaceVariable): Promise<void> {
  await editSetting(grant, oneVariable(grant, variable.name), {
    write: (tx, old) => store(tx, grant, variable, old),
    onChange: (tx) => outdate(tx, grant),
  });
}

/** All of the file's variables, or none. Without `replaces`, it only adds. */
export async function setFromTfvars(
  grant: Editor,
  { text, sensitive, replaces }: Readonly<{ text: string; sensitive: boolean; replaces: boolean }>,
): Promise<void> {
  const variables = readTfvars(text, sensitive).map((variable) =>
    parseInput(variableSchema, { ...variable, sensitive }),
  );
  if (variables.length === 0)
    refuse("invalid", "The file sets no variable. It should have lines such as NAME = VALUE.");
  await editSetting(grant, allVariables(grant), {
    async write(tx, rows) {
      const old = new Map(rows.map((row) => [row.name, row]));
      const taken = variables.map(({ name }) => name).filter((name) => old.has(name));
      if (taken.length > 0 && !replaces)
        refuse("conflict", `This would replace ${listed(taken)}. Tick "Replace variables that exist" if you mean to.`);
      for (const variable of variables) await store(tx, grant, variable, old.get(variable.name));
    },
    onChange: (tx) => outdate(tx, grant),
  });
}

export async function deleteVariable(grant: Editor, name: string): Promise<void> {
  const workspaceId = grant.workspace.id;
  await editSetting(grant, oneVariable(grant, name), {
    async write(tx, old) {
      if (!old) refuse("not-found", `The workspace has no variable ${name}.`);
      await tx.variable.update({
        where: { workspaceId_name: { workspaceId, name } },
        data: { sealedText: null, sensitive: false, updatedById: grant.actor.id },
      });
    },
    async onChange(tx) {
      await audit(tx, grant, "variable.delete", name);
      await outdatePlans(tx, workspaceId, `${grant.actor.email} deleted the variable ${name}`);
    },
  });
}
