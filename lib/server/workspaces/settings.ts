import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { memberRoles, type Role, roleIn } from "@/lib/server/access/permissions";
import { type Person as Account, readPeople } from "@/lib/server/accounts/people";
import { audit } from "@/lib/server/audit/audit";
import type { Transaction } from "@/lib/server/database/client";
import { editSetting, type Saved } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import type { ApprovalRule } from "@/lib/server/gate/approval-rule";
import { queuePolicyChecks } from "@/lib/server/policies/checks";
import { placeIn } from "@/lib/server/projects/membership";
import { keepFormerName } from "@/lib/server/outputs/aliases";
import { queueReplan } from "@/lib/server/outputs/readers";
import { tellWaitingRuns } from "@/lib/server/runs/events";
import { outdatePlans } from "@/lib/server/runs/status";
import { LONGEST_WATCH_SECONDS } from "@/lib/server/settings";
import { changingShared } from "@/lib/server/variable-sets/shared";
import { workspacePart } from "./parts";
import { named } from "./sort-names";
import { checkNameIsFree } from "./workspaces";

type Admin = Grant<"workspace.settings">;

export const accessSchema = z.object({
  restricted: z.boolean(),
  /** A null role ends a membership. Members who are not listed stay as they are. */
  members: z.array(z.object({ userId: z.string(), role: z.enum(memberRoles).nullable() })).max(5000),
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

const error = `The watch lasts a whole number of seconds, from 0 to ${LONGEST_WATCH_SECONDS}.`;

export const watchSettingsSchema = z.object({
  /** Null for the server's default. */
  watchSeconds: z.int({ error }).min(0, { error }).max(LONGEST_WATCH_SECONDS, { error }).nullable(),
  leavesFailure: z.boolean(),
});

export const onCallSettingsSchema = z.object({ allowsEmergencyRollback: z.boolean(), allowsReveal: z.boolean() });

/** `roleHere` is undefined for someone who cannot see the workspace. `memberRole` is kept while the workspace is open. */
export type Person = Account & Readonly<{ roleHere?: Role; memberRole?: Role }>;

export const listPeople = async ({ workspace }: Admin): Promise<Person[]> =>
  (await readPeople()).map((person) => ({
    ...person,
    roleHere: roleIn(workspace, person),
    memberRole: workspace.members.find(({ userId }) => userId === person.id)?.role,
  }));

/** The audit log names people by email. */
async function emailsOf(tx: Transaction, ids: readonly string[]): Promise<string[]> {
  const emails = new Map((await tx.user.findMany()).map(({ id, email }) => [id, email]));
  return ids.map((id) => emails.get(id) ?? refuse("invalid", "One of these people has no account."));
}

export function renameWorkspace(grant: Admin, name: string): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "name"), {
    async write(tx, old) {
      if (name !== old.name) await checkNameIsFree(tx, name);
      await tx.workspace.update({ where: { id: old.id }, data: named(name) });
    },
    async onChange(tx, before) {
      await keepFormerName(tx, before);
      await queuePolicyChecks(tx, { id: before.id });
      await audit(tx, grant, "workspace.rename", `to ${name}`);
    },
  });
}

export function setProject(grant: Admin, project: string | null): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "project"), {
    write: (tx, { id }) =>
      changingShared(tx, grant.actor, async () =>
        tx.workspace.update({ where: { id }, data: await placeIn(tx, project, id) }),
      ),
    async onChange(tx, { id }) {
      await queuePolicyChecks(tx, { id });
      await audit(tx, grant, "workspace.project", project ?? "");
    },
  });
}

/** An archived workspace keeps everything, in Docker too, and takes no runs. */
export function setArchived(grant: Admin, archived: boolean): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "archived"), {
    write: (tx, { id }) => tx.workspace.update({ where: { id }, data: { archived } }),
    async onChange(tx, { id }) {
      if (archived) await outdatePlans(tx, id, "the workspace was archived");
      else if (await tx.outputShare.count({ where: { readerId: id } })) await queueReplan(tx, id);
      await queuePolicyChecks(tx, { id });
      await audit(tx, grant, archived ? "workspace.archive" : "workspace.restore");
    },
  });
}

export async function setApprovalRule(grant: Admin, rule: ApprovalRule): Promise<Saved> {
  const { approverIds, ...rest } = rule;
  const needed = Math.max(rule.approvals, rule.destructiveApprovals, rule.dangerApprovals);
  if (approverIds.length > 0 && approverIds.length < needed)
    refuse(
      "invalid",
      `The rule asks for ${needed} approvals from a list of ${approverIds.length}, so it could never be met.`,
    );
  return editSetting(grant, workspacePart(grant.workspace, "rule"), {
    write: (tx, { id }) => tx.workspace.update({ where: { id }, data: { approvalRule: rule } }),
    async onChange(tx) {
      await tellWaitingRuns(tx, grant, "Changed the approval rule.");
      const approvers = await emailsOf(tx, approverIds);
      await audit(tx, grant, "workspace.approval-rule", JSON.stringify({ ...rest, approvers }));
    },
  });
}

export function setAccess(grant: Admin, { restricted, members }: z.output<typeof accessSchema>): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "access"), {
    async write(tx, { id: workspaceId, members: old }) {
      const roles = new Map([...old, ...members].map(({ userId, role }) => [userId, role]));
      await emailsOf(tx, [...roles.keys()]);
      await tx.workspace.update({ where: { id: workspaceId }, data: { restricted } });
      await tx.member.deleteMany({ where: { workspaceId } });
      await tx.member.createMany({
        data: [...roles].flatMap(([userId, role]) => (role ? { workspaceId, userId, role } : [])),
      });
    },
    async onChange(tx, _before, after) {
      await tellWaitingRuns(tx, grant, "Changed who has access.");
      const emails = await emailsOf(
        tx,
        after.members.map(({ userId }) => userId),
      );
      const listed = after.members.map(({ role }, index) => `${emails[index]} (${role})`).sort();
      await audit(tx, grant, "workspace.access", restricted ? ["only admins", ...listed].join(", ") : "all accounts");
    },
  });
}

export function setEngineSettings(grant: Admin, settings: z.output<typeof engineSettingsSchema>): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "engine"), {
    write: (tx, { id }) => tx.workspace.update({ where: { id }, data: settings }),
    async onChange(tx, { id }) {
      await outdatePlans(tx, id, "the workspace's settings changed");
      await audit(tx, grant, "workspace.settings", JSON.stringify(settings));
    },
  });
}

export function setOnCallSettings(grant: Admin, settings: z.output<typeof onCallSettingsSchema>): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "onCall"), {
    write: (tx, { id }) => tx.workspace.update({ where: { id }, data: settings }),
    async onChange(tx) {
      await tellWaitingRuns(tx, grant, "Changed what approvers may do alone.");
      await audit(tx, grant, "workspace.on-call", JSON.stringify(settings));
    },
  });
}

export function setWatchSettings(grant: Admin, settings: z.output<typeof watchSettingsSchema>): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "watch"), {
    write: (tx, { id }) => tx.workspace.update({ where: { id }, data: settings }),
    async onChange(tx, { id }) {
      await outdatePlans(tx, id, "the workspace's watch changed");
      await audit(tx, grant, "workspace.watch", JSON.stringify(settings));
    },
  });
}
