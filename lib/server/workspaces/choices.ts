// What a form offers to choose from. It gets the first few that match what has been typed, however many there are.
import { z } from "zod";
import { type Actor, type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { pageQuery, splitPage } from "@/lib/server/paging";
import { projectsVisibleTo } from "@/lib/server/projects/membership";
import { nameHas, wordsOf } from "./sort-names";

const id = z
  .string()
  .regex(/^[\w-]{1,64}$/)
  .optional();

export const choiceQuerySchema = z.object({
  /** `scopes` are the projects and then the workspaces, as policies and freezes name them. */
  of: z.enum(["workspaces", "projects", "scopes"]).default("workspaces"),
  q: z.string().max(200).optional(),
  /** Only the workspaces whose own host is another. */
  offHost: id,
  /** Only those that could join this project, or with "new" a new one. */
  forProject: id,
  /** Only those that the workspace of this name could share its outputs with. */
  forOutputsOf: id,
});

export type ChoiceQuery = z.input<typeof choiceQuerySchema>;
export type Choice = Readonly<{ id: string; name: string }>;
export type Choices = Readonly<{ rows: readonly Choice[]; hasMore: boolean }>;

const firstPage = { select: { id: true, name: true }, orderBy: { sortName: "asc" }, ...pageQuery(1) } as const;

async function findProjects(actor: Actor, { q = "" }: ChoiceQuery): Promise<Choices> {
  const where = { AND: [projectsVisibleTo(actor), ...wordsOf(q).map(nameHas)] };
  return splitPage(await db().project.findMany({ where, ...firstPage }));
}

async function findWorkspaces(
  actor: Actor,
  { q = "", offHost, forProject, forOutputsOf }: ChoiceQuery,
): Promise<Choices> {
  const AND: Prisma.WorkspaceWhereInput[] = [visibleTo(actor), ...wordsOf(q).map(nameHas)];
  if (offHost) AND.push({ OR: [{ hostId: null }, { hostId: { not: offHost } }] });
  if (forProject) AND.push({ archived: false, OR: [{ projectId: null }, { projectId: forProject }] });
  if (forOutputsOf) {
    const source = { name: forOutputsOf, ...visibleTo(actor) };
    AND.push({ archived: false, name: { not: forOutputsOf }, sharedWith: { none: { source } } });
  }
  return splitPage(await db().workspace.findMany({ where: { AND }, ...firstPage }));
}

export async function findChoices(
  { actor }: Grant<"server.read" | "workspace.settings">,
  query: ChoiceQuery,
): Promise<Choices> {
  if (query.of === "projects") return findProjects(actor, query);
  if (query.of !== "scopes") return findWorkspaces(actor, query);
  const [projects, workspaces] = [await findProjects(actor, query), await findWorkspaces(actor, query)];
  return {
    rows: [
      ...projects.rows.map(({ id, name }) => ({ id: `project:${id}`, name: `Project ${name}` })),
      ...workspaces.rows.map(({ id, name }) => ({ id: `workspace:${id}`, name: `Workspace ${name}` })),
    ],
    hasMore: projects.hasMore || workspaces.hasMore,
  };
}
