"use client";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import {
  renameWorkspaceAction,
  setAccessAction,
  setApprovalRuleAction,
  setEngineSettingsAction,
} from "@/app/actions/workspace-settings";
import { ActionForm } from "@/components/ui/action-form";
import { Checkbox, controlStyle, Input } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { allows, memberRoles } from "@/lib/server/access/permissions";
import type { ApprovalRule } from "@/lib/server/runs/approval-rule";
import type { Person } from "@/lib/server/workspaces/settings";

type Props = Readonly<{ workspace: string; people: readonly Person[] }>;

const saved = (): void => void toast.success("Saved.");

export function ApprovalRuleForm({ workspace, people, rule }: Props & Readonly<{ rule: ApprovalRule }>): ReactNode {
  const approvers = people.filter(
    ({ id, roleHere = "viewer" }) => allows(roleHere, "run.approve") || rule.approverIds.includes(id),
  );
  return (
    <ActionForm action={setApprovalRuleAction} input={{ workspace }} submit="Save rule" onDone={saved}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Input
          name="approvals"
          type="number"
          label="Approvals needed"
          hint="Each from a different person."
          min={1}
          max={20}
          defaultValue={rule.approvals}
          required
        />
        <Input
          name="destructiveApprovals"
          type="number"
          label="If it destroys or replaces"
          hint="The highest number that applies counts."
          min={1}
          max={20}
          defaultValue={rule.destructiveApprovals}
          required
        />
        <Input
          name="dangerApprovals"
          type="number"
          label="If it has a danger finding"
          hint="It erases data, or exposes the host."
          min={1}
          max={20}
          defaultValue={rule.dangerApprovals}
          required
        />
        <Input
          name="expiryHours"
          type="number"
          label="Approvals expire after"
          hint="In hours. Leave it empty for never."
          min={0.01}
          step="any"
          defaultValue={rule.expiryHours ?? ""}
        />
      </div>
      <Checkbox
        name="applyOnLastApproval"
        label="The last approval starts the apply"
        defaultChecked={rule.applyOnLastApproval}
      />
      <Checkbox
        name="authorsMayApprove"
        label="Authors may approve their own runs"
        hint="Otherwise they may only while too few others could."
        defaultChecked={rule.authorsMayApprove}
      />
      <fieldset className="grid gap-2">
        <legend className="text-sm font-medium">Count only these people</legend>
        <p className="text-xs text-muted">With no one ticked, every approver counts.</p>
        {approvers.map(({ id, email }) => (
          <Checkbox
            key={id}
            name="approverIds"
            value={id}
            label={email}
            defaultChecked={rule.approverIds.includes(id)}
          />
        ))}
      </fieldset>
    </ActionForm>
  );
}

export function AccessForm({
  workspace,
  people,
  restricted: wasRestricted,
}: Props & Readonly<{ restricted: boolean }>): ReactNode {
  const others = people.filter(({ role }) => role !== "admin");
  const [restricted, setRestricted] = useState(wasRestricted);
  const [chosen, setChosen] = useState(
    new Map(others.map(({ id, roleHere }) => [id, (wasRestricted && roleHere) || ""])),
  );

  const members = [...chosen].flatMap(([userId, role]) =>
    memberRoles.filter((known) => known === role).map((role) => ({ userId, role })),
  );
  return (
    <ActionForm action={setAccessAction} input={{ workspace, restricted, members }} submit="Save access" onDone={saved}>
      <Checkbox
        label="Limit it to named members"
        hint="No one else can tell that it exists. Admins always have access."
        checked={restricted}
        onChange={({ target }) => setRestricted(target.checked)}
      />
      {restricted && others.length === 0 && (
        <p className="text-sm text-muted">There are only admins so far. Invite people under Settings.</p>
      )}
      {restricted &&
        others.map(({ id, email }) => (
          <label key={id} className="grid max-w-lg grid-cols-[minmax(0,1fr)_9rem] items-center gap-3 text-sm">
            <span className="truncate">{email}</span>
            <select
              aria-label={`Role of ${email}`}
              value={chosen.get(id)}
              onChange={({ target }) => setChosen(new Map(chosen).set(id, target.value))}
              className={controlStyle}
            >
              <option value="">no access</option>
              {memberRoles.map((role) => (
                <option key={role}>{role}</option>
              ))}
            </select>
          </label>
        ))}
    </ActionForm>
  );
}

export function EngineSettingsForm({
  workspace,
  terraformWorkspace,
  workingDirectory,
}: Readonly<Record<"workspace" | "terraformWorkspace" | "workingDirectory", string>>): ReactNode {
  return (
    <ActionForm action={setEngineSettingsAction} input={{ workspace }} submit="Save values" onDone={saved}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Input
          name="terraformWorkspace"
          label="terraform.workspace"
          defaultValue={terraformWorkspace}
          required
          className="font-mono"
        />
        <Input
          name="workingDirectory"
          label="path.cwd"
          hint="abspath() starts from it too. No such folder is opened."
          defaultValue={workingDirectory}
          required
          className="font-mono"
        />
      </div>
    </ActionForm>
  );
}

export function RenameDialog({ workspace }: Pick<Props, "workspace">): ReactNode {
  return (
    <FormDialog
      opener="Rename"
      title={`Rename ${workspace}`}
      description="Links and pipelines that use the old name stop working. Nothing changes in Docker."
      action={renameWorkspaceAction}
      input={{ workspace }}
      submit="Rename workspace"
      goTo="/"
    >
      <Input name="name" label="New name" defaultValue={workspace} required />
    </FormDialog>
  );
}
