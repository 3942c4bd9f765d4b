import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { memberRoles, type Role, roleIn } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit";
import { db, type Transaction, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import type { ApprovalRule } from "@/lib/server/runs/approval-rule";
import { tellWaitingRuns } from "@/lib/server/runs/events";
import { outdatePlans } from "@/lib/server/runs/status";
import { checkNameIsFree } from "./workspaces";

type Admin = Grant<"workspace.settings">;

export const accessSchema = z.object({
  restricted: z.boolean(),
  members: z.array(z.object({ userId: z.string(), role: z.enum(memberRoles) })).max(5000),
});

export const engineSettingsSchema = z.object({
  terraformWorkspace: z
    .string()
    .trim()
    .regex(/^[\w.-]{1,90}$/, "terraform.workspace has letters, digits, dots, dashes and underscores."),
  workingDirectory: z
    .string()
    .trim()
    .max(1000)
    .regex(/^\/\P{Cc}*$/u, "The folder is an absolute path, such as /home/deploy/shop."),
});

/** `roleHere` is undefined for someone who cannot see the workspace. */
export type Person = Readonly<{ id: string; email: string; role: Role; roleHere?: Role }>;

export async function listPeople({ workspace }: Admin): Promise<Person[]> {
  const people = await db().user.findMany({
    where: { disabled: false },
    select: { id: true, email: true, role: true },
    orderBy: { email: "asc" },
  });
  return people.map((person) => ({ ...person, roleHere: roleIn(workspace, person) }));
}

/** The audit log names people by email. */
async function emailsOf(tx: Transaction, ids: readonly string[]): Promise<string[]> {
  const emails = new Map((await tx.user.findMany()).map(({ id, email }) => [id, email]));
  return ids.map((id) => emails.get(id) ?? refuse("invalid", "One of these people has no account."));
}

export function renameWorkspace(grant: Admin, name: string): Promise<void> {
  return transaction(async (tx) => {
    if (name === grant.workspace.name) return;
    await checkNameIsFree(tx, name);
    await tx.workspace.update({ where: { id: grant.workspace.id }, data: { name } });
    await audit(tx, grant, "workspace.rename", `to ${name}`);
  });
}

/** An archived workspace keeps everything, in Docker too, and takes no runs. */
export function setArchived(grant: Admin, archived: boolean): Promise<void> {
  return transaction(async (tx) => {
    await tx.workspace.update({ where: { id: grant.workspace.id }, data: { archived } });
    if (archived) await outdatePlans(tx, grant.workspace.id, "the workspace was archived");
    await audit(tx, grant, archived ? "workspace.archive" : "workspace.restore");
  });
}

export function setApprovalRule(grant: Admin, rule: ApprovalRule): Promise<void> {
  return transaction(async (tx) => {
    const { approverIds, ...rest } = rule;
    const needed = Math.max(rule.approvals, rule.destructiveApprovals, rule.dangerApprovals);
    if (approverIds.length > 0 && approverIds.length < needed)
      refuse(
        "invalid",
        `The rule asks for ${needed} approvals from a list of ${approverIds.length}, so it could never be met.`,
      );
    await tx.workspace.update({ where: { id: grant.workspace.id }, data: { approvalRule: rule } });
    await tellWaitingRuns(tx, grant, "Changed the approval rule.");
    await audit(
      tx,
      grant,
      "workspace.approval-rule",
      JSON.stringify({ ...rest, approvers: await emailsOf(tx, approverIds) }),
    );
  });
}

export function setAccess(grant: Admin, { restricted, members }: z.output<typeof accessSchema>): Promise<void> {
  const workspaceId = grant.workspace.id;
  const roles = new Map(restricted ? members.map(({ userId, role }) => [userId, role]) : []);
  return transaction(async (tx) => {
    const emails = await emailsOf(tx, [...roles.keys()]);
    await tx.workspace.update({ where: { id: workspaceId }, data: { restricted } });
    await tx.member.deleteMany({ where: { workspaceId } });
    await tx.member.createMany({ data: Array.from(roles, ([userId, role]) => ({ workspaceId, userId, role })) });
    await tellWaitingRuns(tx, grant, "Changed who has access.");
    const listed = Array.from(roles.values(), (role, index) => `${emails[index]} (${role})`);
    await audit(
      tx,
      grant,
      "workspace.access",
      restricted ? `only admins${listed.map((member) => `, ${member}`).join("")}` : "all accounts",
    );
  });
}

export function setEngineSettings(grant: Admin, settings: z.output<typeof engineSettingsSchema>): Promise<void> {
  return transaction(async (tx) => {
    await tx.workspace.update({ where: { id: grant.workspace.id }, data: settings });
    await outdatePlans(tx, grant.workspace.id, "the workspace's settings changed");
    await audit(tx, grant, "workspace.settings", JSON.stringify(settings));
  });
}
