// Where a rule or a freeze holds. A scope has an id and not a name, so it outlasts a rename.
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";

export const EVERYWHERE = "all";

export const scopeSchema = z.string().regex(/^(all|(project|workspace):[\w-]{1,64})$/, "Choose where it holds.");

export type Placed = Pick<Workspace, "id" | "name" | "projectId">;

/** Narrowest first. */
export const scopesOf = ({ id, projectId }: Omit<Placed, "name">): string[] => [
  `workspace:${id}`,
  ...(projectId ? [`project:${projectId}`] : []),
  EVERYWHERE,
];

export function workspacesIn(scope: string): Prisma.WorkspaceWhereInput {
  const [kind, id] = scope.split(":");
  return kind === "project" ? { projectId: id } : kind === "workspace" ? { id } : {};
}

/** Undefined for a project that has been removed. */
export async function findScopeName(tx: Transaction, scope: string): Promise<string | undefined> {
  if (scope === EVERYWHERE) return "all workspaces";
  const [kind, id] = scope.split(":");
  const where = { id };
  const found = await (kind === "project" ? tx.project.findUnique({ where }) : tx.workspace.findUnique({ where }));
  return found ? `the ${kind} ${found.name}` : undefined;
}

export const scopeName = async (tx: Transaction, scope: string): Promise<string> =>
  (await findScopeName(tx, scope)) ?? refuse("invalid", "That project or workspace is no longer there.");

/** Each scope with its label, for a list to choose from. */
export async function listScopes(_grant: Grant<"server.policies">): Promise<[string, string][]> {
  const query = { select: { id: true, name: true }, orderBy: { name: "asc" } } as const;
  const [projects, workspaces] = [await db().project.findMany(query), await db().workspace.findMany(query)];
  return [
    [EVERYWHERE, "All workspaces"],
    ...projects.map(({ id, name }): [string, string] => [`project:${id}`, `Project ${name}`]),
    ...workspaces.map(({ id, name }): [string, string] => [`workspace:${id}`, `Workspace ${name}`]),
  ];
}
