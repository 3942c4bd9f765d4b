import { z } from "zod";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { editSetting, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { countChange } from "@/lib/server/health/change-count";
import { type HealthSummary, summarise } from "@/lib/server/health/health";
import { type Page, pageQuery, SHORT_PAGE_SIZE, splitPage } from "@/lib/server/paging";
import { queuePolicyChecks } from "@/lib/server/policies/checks";
import { variableNameSchema } from "@/lib/server/runs/inputs";
import { changingShared } from "@/lib/server/variable-sets/shared";
import { named } from "@/lib/server/workspaces/sort-names";
import { projectSchema } from "@/lib/server/workspaces/workspaces";
import { MOST_WORKSPACES, projectsVisibleTo, TOO_MANY } from "./membership";

type Admin = Grant<"server.settings">;

export const projectFormSchema = z.object({
  name: projectSchema.pipe(z.string("Give the project a name.")),
  /** In the order of promotion. */
  workspaceIds: z.array(z.string()).max(MOST_WORKSPACES, TOO_MANY).default([]),
  promotedNames: z
    .string()
    .max(20_000)
    .default("")
    .transform((text) => [...new Set(text.split(/[\s,]+/).filter(Boolean))].sort())
    .pipe(z.array(variableNameSchema).max(100, "A project promotes at most 100 variables.")),
});

type ProjectForm = z.output<typeof projectFormSchema>;

const include = {
  workspaces: { select: { id: true, name: true, archived: true }, orderBy: { position: "asc" } },
} as const;

type Row = Prisma.ProjectGetPayload<{ include: typeof include }>;

export type ProjectListing = Readonly<{
  id: string;
  name: string;
  workspaces: readonly Readonly<{ name: string; health?: HealthSummary }>[];
}>;

export async function projectRows(
  { actor }: Grant<"server.read">,
  page: Page,
): Promise<{ rows: ProjectListing[]; hasMore: boolean }> {
  const shown = { ...visibleTo(actor), archived: false };
  const found = await db().project.findMany({
    where: projectsVisibleTo(actor),
    include: { workspaces: { ...include.workspaces, where: shown } },
    orderBy: { sortName: "asc" },
    ...pageQuery(page, SHORT_PAGE_SIZE),
  });
  const health = await summarise({ ...shown, projectId: { in: found.map(({ id }) => id) } });
  return splitPage(
    found.map(({ id, name, workspaces }) => ({
      id,
      name,
      workspaces: workspaces.map(({ name }) => ({ name, health: health.get(name) })),
    })),
    SHORT_PAGE_SIZE,
  );
}

const versionOfProject = (project: Row | null): string =>
  versionOf(project && [project.id, project.name, project.promotedNames, project.workspaces.map(({ id }) => id)]);

const oneProject = (id: string): Setting<Row | null> => ({
  what: "The project",
  load: (tx) => tx.project.findUnique({ where: { id }, include }),
  version: versionOfProject,
});

const requireProject = async (tx: Transaction, id: string): Promise<Row> =>
  (await oneProject(id).load(tx)) ?? refuse("not-found", "There is no such project.");

export type ProjectSettings = Readonly<Pick<Row, "id" | "name" | "promotedNames" | "workspaces"> & { version: string }>;

export async function describeSettings(_grant: Admin, id: string): Promise<ProjectSettings> {
  const project = await requireProject(db(), id);
  const { name, promotedNames, workspaces } = project;
  return { id, name, promotedNames, workspaces, version: versionOfProject(project) };
}

async function checkNameIsFree(tx: Transaction, name: string): Promise<void> {
  if (await tx.project.count({ where: { name } })) refuse("conflict", `There is already a project named ${name}.`);
}

async function setMembers(tx: Transaction, { actor }: Admin, projectId: string, ids: readonly string[]): Promise<void> {
  const members = await tx.workspace.findMany({ where: { projectId }, select: { id: true } });
  const touched = { id: { in: [...ids, ...members.map(({ id }) => id)] } };
  await changingShared(tx, actor, async () => {
    await tx.workspace.updateMany({ where: { projectId }, data: { projectId: null, position: 0 } });
    for (const [index, id] of [...new Set(ids)].entries()) {
      const data = { projectId, position: index + 1 };
      const { count } = await tx.workspace.updateMany({ where: { id, projectId: null }, data });
      if (count === 0) refuse("conflict", "One of these workspaces is in another project. Take it out of that first.");
    }
  });
  await queuePolicyChecks(tx, touched);
  await countChange(tx, touched);
}

const describe = ({ name, workspaces, promotedNames }: Row): string =>
  JSON.stringify({ name, workspaces: workspaces.map(({ name }) => name), promotedVariables: promotedNames });

export function createProject(grant: Admin, { workspaceIds, ...data }: ProjectForm): Promise<Readonly<{ id: string }>> {
  return transaction(async (tx) => {
    await checkNameIsFree(tx, data.name);
    const { id } = await tx.project.create({ data: { ...data, ...named(data.name) } });
    await setMembers(tx, grant, id, workspaceIds);
    await audit(tx, grant, "project.create", describe(await requireProject(tx, id)));
    return { id };
  });
}

export function changeProject(grant: Admin, id: string, { workspaceIds, ...data }: ProjectForm): Promise<Saved> {
  return editSetting(grant, oneProject(id), {
    async write(tx) {
      if ((await requireProject(tx, id)).name !== data.name) await checkNameIsFree(tx, data.name);
      await tx.project.update({ where: { id }, data: { ...data, ...named(data.name) } });
      await setMembers(tx, grant, id, workspaceIds);
    },
    onChange: (tx, _before, after) => audit(tx, grant, "project.change", describe(after!)),
  });
}

/** Its workspaces and its variable sets stay, in no project. */
export async function deleteProject(grant: Admin, id: string): Promise<void> {
  await editSetting(grant, oneProject(id), {
    async write(tx) {
      await requireProject(tx, id);
      await setMembers(tx, grant, id, []);
      await tx.builtInLevels.deleteMany({ where: { scope: `project:${id}` } });
      await tx.project.delete({ where: { id } });
    },
    onChange: (tx, before) => audit(tx, grant, "project.delete", before!.name),
  });
}
