import { type Actor, visibleTo } from "@/lib/server/access/authorize";
import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { named } from "@/lib/server/workspaces/sort-names";

/** A project's page shows them side by side. */
export const MOST_WORKSPACES = 20;
export const TOO_MANY = `A project has at most ${MOST_WORKSPACES} workspaces.`;

/** Only admins know of a project in which they may see no workspace. */
export const projectsVisibleTo = (actor: Actor): Prisma.ProjectWhereInput =>
  actor.role === "admin" ? {} : { workspaces: { some: visibleTo(actor) } };

type Place = Pick<Workspace, "projectId" | "position">;

/** The last place in the project of that name, which is made if there is none. */
export async function placeIn(tx: Transaction, name: string | null | undefined, workspaceId?: string): Promise<Place> {
  if (!name) return { projectId: null, position: 0 };
  const { id } = await tx.project.upsert({
    where: { name },
    create: { ...named(name), promotedNames: [] },
    update: {},
  });
  const members = await tx.workspace.findMany({ where: { projectId: id }, select: { id: true, position: true } });
  const own = members.find((member) => member.id === workspaceId);
  if (!own && members.length >= MOST_WORKSPACES) refuse("too-large", TOO_MANY);
  return { projectId: id, position: own?.position ?? Math.max(0, ...members.map(({ position }) => position)) + 1 };
}

const include = { members: true, project: true } as const;

export type Stage = Prisma.WorkspaceGetPayload<{ include: typeof include }>;

/** The workspace that is promoted to this one. Archived ones are passed over. */
export const previousOf = async (tx: Transaction, { projectId, position }: Place): Promise<Stage | null> =>
  projectId === null
    ? null
    : tx.workspace.findFirst({
        where: { projectId, position: { lt: position }, archived: false },
        include,
        orderBy: { position: "desc" },
      });
