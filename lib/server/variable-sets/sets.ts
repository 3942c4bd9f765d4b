import { z } from "zod";
import type { WorkspaceVariable } from "@/lib/jobs/inputs";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, SharedVariable } from "@/lib/server/database/generated/client";
import { editSetting, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { type Page, pageQuery, splitPage } from "@/lib/server/paging";
import { listingOf, replacementFor, setConcealer, type VariableListing } from "@/lib/server/workspaces/variables";
import { changingShared } from "./shared";

type Admin = Grant<"server.settings">;

const MOST_VARIABLES = 500;

export const setSchema = z.object({
  // A run's variables say where each came from, and a dot could make a set's name pass for a variable file's.
  name: z
    .string()
    .trim()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N} _-]{0,62}$/u, "A set's name has up to 63 letters, digits, spaces and dashes."),
  /** Empty for none. */
  projectId: z.string().default(""),
  workspaceIds: z.array(z.string()).max(500).default([]),
});

type SetForm = z.output<typeof setSchema>;
type Named = Readonly<{ id: string; name: string }>;

export type SetListing = Named &
  Readonly<{ project: Named | null; workspaces: readonly Named[]; variables: VariableListing[]; version: string }>;

const include = {
  project: { include: { workspaces: true } },
  workspaces: { orderBy: { name: "asc" } },
  variables: { orderBy: { name: "asc" } },
} as const;

type Row = Prisma.VariableSetGetPayload<{ include: typeof include }>;

const versionOfSet = (set: Row | null): string =>
  versionOf(set && [set.id, set.name, set.projectId, set.workspaces.map(({ id }) => id).sort()]);

const oneSet = (id: string): Setting<Row | null> => ({
  what: "The variable set",
  load: (tx) => tx.variableSet.findUnique({ where: { id }, include }),
  version: versionOfSet,
});

const oneVariable = (setId: string, name: string): Setting<SharedVariable | null> => ({
  what: `The variable ${name}`,
  load: (tx) => tx.sharedVariable.findUnique({ where: { setId_name: { setId, name } } }),
  version: (row) => versionOf(row?.sealedText),
});

const requireSet = async (tx: Transaction, id: string): Promise<Row> =>
  (await oneSet(id).load(tx)) ?? refuse("not-found", "That variable set has been deleted.");

const toNamed = ({ id, name }: Named): Named => ({ id, name });

/** A value is hidden if the files of any workspace that gets it make it secret. */
export async function listSets(_grant: Admin, page: Page): Promise<{ rows: SetListing[]; hasMore: boolean }> {
  const found = await db().variableSet.findMany({ include, orderBy: { name: "asc" }, ...pageQuery(page) });
  const { rows: sets, hasMore } = splitPage(found);
  const concealedIn = setConcealer();
  const rows: SetListing[] = [];
  for (const set of sets) {
    const concealed = await concealedIn(set);
    rows.push({
      ...toNamed(set),
      project: set.project && toNamed(set.project),
      workspaces: set.workspaces.map(toNamed),
      variables: set.variables.map((variable) => listingOf(variable, concealed)),
      version: versionOfSet(set),
    });
  }
  return { rows, hasMore };
}

async function store(tx: Transaction, id: string, { name, projectId, workspaceIds }: SetForm): Promise<void> {
  const ids = [...new Set(workspaceIds)];
  if (projectId && !(await tx.project.count({ where: { id: projectId } })))
    refuse("conflict", "That project has been deleted. Reload the page.");
  if ((await tx.workspace.count({ where: { id: { in: ids } } })) < ids.length)
    refuse("invalid", "One of these workspaces does not exist. Reload the page.");
  const workspaces = { set: ids.map((id) => ({ id })) };
  await tx.variableSet.update({ where: { id }, data: { name, projectId: projectId || null, workspaces } });
}

async function checkNameIsFree(tx: Transaction, name: string): Promise<void> {
  if (await tx.variableSet.count({ where: { name } })) refuse("conflict", `There is already a set named ${name}.`);
}

const describe = ({ name, project, workspaces }: Row): string =>
  JSON.stringify({ name, project: project?.name ?? null, workspaces: workspaces.map(({ name }) => name) });

export function createSet(grant: Admin, form: SetForm): Promise<Readonly<{ id: string }>> {
  return transaction(async (tx) => {
    await checkNameIsFree(tx, form.name);
    const { id } = await tx.variableSet.create({ data: { name: form.name } });
    await store(tx, id, form);
    await audit(tx, grant, "variable-set.create", describe(await requireSet(tx, id)));
    return { id };
  });
}

export function changeSet(grant: Admin, id: string, form: SetForm): Promise<Saved> {
  return editSetting(grant, oneSet(id), {
    async write(tx) {
      if ((await requireSet(tx, id)).name !== form.name) await checkNameIsFree(tx, form.name);
      await changingShared(tx, grant.actor, () => store(tx, id, form));
    },
    onChange: (tx, before, after) => audit(tx, grant, "variable-set.change", `${before!.name}: ${describe(after!)}`),
  });
}

export async function deleteSet(grant: Admin, id: string): Promise<void> {
  await editSetting(grant, oneSet(id), {
    async write(tx) {
      await requireSet(tx, id);
      await changingShared(tx, grant.actor, () => tx.variableSet.delete({ where: { id } }));
    },
    onChange: (tx, before) => audit(tx, grant, "variable-set.delete", before!.name),
  });
}

export async function setSharedVariable(grant: Admin, setId: string, variable: WorkspaceVariable): Promise<void> {
  const key = { setId, name: variable.name };
  await editSetting(grant, oneVariable(setId, variable.name), {
    async write(tx, old) {
      const set = await requireSet(tx, setId);
      if (!old && set.variables.length >= MOST_VARIABLES)
        refuse("too-large", `A set holds at most ${MOST_VARIABLES} variables.`);
      const { data, auditDetail } = replacementFor(grant, variable, old ?? undefined);
      if (auditDetail) await audit(tx, grant, "variable-set.set", `${set.name}: ${auditDetail}`);
      if (data)
        await changingShared(tx, grant.actor, () =>
          tx.sharedVariable.upsert({ where: { setId_name: key }, create: { ...key, ...data }, update: data }),
        );
    },
    // A secret that is set again is audited even if it is the same, so `write` has done it.
    onChange: async () => {},
  });
}

export async function deleteSharedVariable(grant: Admin, setId: string, name: string): Promise<void> {
  await editSetting(grant, oneVariable(setId, name), {
    async write(tx, old) {
      if (!old) refuse("not-found", `The set has no variable ${name}.`);
      await changingShared(tx, grant.actor, () => tx.sharedVariable.delete({ where: { setId_name: { setId, name } } }));
    },
    onChange: async (tx) => audit(tx, grant, "variable-set.unset", `${(await requireSet(tx, setId)).name}: ${name}`),
  });
}
