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

/** Undefined for a project or a workspace that has been removed. */
export async function findScopeName(tx: Transaction, scope: string): Promise<string | undefined> {
  if (scope === EVERYWHERE) return "all workspaces";
  const [kind, id] = scope.split(":");
  const where = { id };
  const found = await (kind === "project" ? tx.project.findUnique({ where }) : tx.workspace.findUnique({ where }));
  return found ? `the ${kind} ${found.name}` : undefined;
}

export const scopeName = async (tx: Transaction, scope: string): Promise<string> =>
  (await findScopeName(tx, scope)) ?? refuse("invalid", "That project or workspace is no longer there.");

/** A label for each of a page's scopes, as a list to choose from has it. */
export async function labelScopes(
  _grant: Grant<"server.policies">,
  scopes: readonly string[],
): Promise<Map<string, string>> {
  const labels = new Map<string, string>();
  for (const scope of new Set(scopes)) {
    const name = (await findScopeName(db(), scope))?.replace(/^the /, "") ?? `a removed ${scope.split(":")[0]}`;
    labels.set(scope, name[0].toUpperCase() + name.slice(1));
  }
  return labels;
}

export async function scopeOrEverywhere(_grant: Grant<"server.policies">, asked?: string): Promise<string> {
  const scope = scopeSchema.catch(EVERYWHERE).parse(asked);
  return (await findScopeName(db(), scope)) ? scope : EVERYWHERE;
}
