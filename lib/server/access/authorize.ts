import { z } from "zod";
import { db } from "@/lib/server/database/client";
import type { Member, Prisma, Run, Workspace } from "@/lib/server/database/generated/client";
import { type Sql, sql } from "@/lib/server/database/sql";
import { refuse } from "@/lib/server/errors";
import {
  allows,
  lowerRole,
  type Permission,
  permissions,
  type Role,
  roleIn,
  type RunPermission,
  type WorkspacePermission,
} from "./permissions";

/** A signed-in person has `sessionId`; an API token acts as its owner, up to its own role; or it is `plandock`. */
export type Actor = Readonly<{
  id: string;
  email: string;
  role: Role;
  sessionId?: string;
  token?: Readonly<{ name: string; role: Role }>;
}>;

/** The actor of what no one clicked, such as a schedule's run. It is a planner in every workspace, and has no user row. */
export const plandock: Actor = { id: "plandock", email: "Plandock", role: "planner" };

export type WorkspaceWithMembers = Workspace & Readonly<{ members: Member[] }>;

/** What a permission is about: a workspace's name, a run's id, or nothing. */
export type Target<P extends Permission> = P extends RunPermission
  ? { runId: string }
  : P extends WorkspacePermission
    ? { workspace: string }
    : object;

export const targetSchema = z.object({ runId: z.string().default(""), workspace: z.string().default("") });

/** Proof that `authorize` said yes. Services take one, so a forgotten check does not compile. */
export type Grant<P extends Permission> = Readonly<
  { permission: P; actor: Actor; role: Role } & (P extends WorkspacePermission
    ? { workspace: WorkspaceWithMembers }
    : object) &
    (P extends RunPermission ? { run: Run } : object)
>;

type Found = Readonly<{ workspace?: WorkspaceWithMembers; run?: Run }>;

async function find(
  permission: Permission,
  target: Readonly<{ runId?: string; workspace?: string }>,
): Promise<Found | null> {
  const include = { members: true };
  if (permission.startsWith("run.")) {
    const run = await db().run.findUnique({ where: { id: target.runId }, include: { workspace: { include } } });
    return run && { run, workspace: run.workspace };
  }
  if (permission.startsWith("workspace.")) {
    const workspace = await db().workspace.findUnique({ where: { name: target.workspace }, include });
    return workspace && { workspace };
  }
  return {};
}

export async function authorize<P extends Permission>(
  actor: Actor | undefined,
  permission: P,
  target: Target<P>,
): Promise<Grant<P>> {
  if (!actor) refuse("unauthenticated", "Sign in, or send a valid API token.");
  const found = await find(permission, target);
  const isPlandock = actor.id === plandock.id;
  const ownRole = found?.workspace && !isPlandock ? roleIn(found.workspace, actor) : actor.role;
  // The same answer for what does not exist and what may not be seen.
  if (!found || !ownRole) refuse("not-found", `There is no such ${permission.split(".")[0]}.`);

  const rule = permissions[permission];
  const role = actor.token ? lowerRole(ownRole, actor.token.role) : ownRole;
  if ("inPerson" in rule && isPlandock) refuse("forbidden", `Only a person can ${rule.to}.`);
  if ("inPerson" in rule && actor.token)
    refuse("forbidden", `An API token cannot ${rule.to}. Sign in to the dashboard.`);
  if (!allows(role, permission))
    refuse("forbidden", `It takes the ${rule.role} role to ${rule.to}, and you have the ${role} role.`);
  return { permission, actor, role, ...found } as unknown as Grant<P>;
}

/** `roleIn`, as a query. */
export const visibleTo = ({ id, role }: Actor): Prisma.WorkspaceWhereInput =>
  role === "admin" ? {} : { OR: [{ restricted: false }, { members: { some: { userId: id } } }] };

/** `visibleTo`, for SQL that calls the workspace `w`. */
export const visibleInSql = ({ id, role }: Actor): Sql =>
  role === "admin"
    ? sql`TRUE`
    : sql`(NOT w."restricted" OR w."id" IN (SELECT "workspaceId" FROM "Member" WHERE "userId" = ${id}))`;
