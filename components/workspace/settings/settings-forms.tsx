"use client";
import { type ComponentProps, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { chooseHostAction } from "@/app/actions/hosts";
import {
  renameWorkspaceAction,
  setAccessAction,
  setArchivedAction,
  setEngineSettingsAction,
} from "@/app/actions/workspace-settings";
import { setProjectAction } from "@/app/actions/workspaces";
import { ProjectField } from "@/components/home/project-field";
import { useLeaveQuestion } from "@/components/hooks/use-leave-question";
import { Stranding } from "@/components/hosts/stranding";
import { ActionButton } from "@/components/ui/action-button";
import { ActionForm, type ActionFormProps } from "@/components/ui/action-form";
import { Checkbox, Input, Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { memberRoles } from "@/lib/server/access/permissions";
import type { Saved } from "@/lib/server/editing";
import type { Person } from "@/lib/server/workspaces/settings";

export type FormProps = Readonly<{ workspace: string; version: string }>;

/** A form that stays on the page once it is saved. `onReply` gives the message for that, or none if there is more to do. */
export function SettingsForm<Input, Reply extends Saved>({
  workspace,
  input,
  onReply = () => "Saved.",
  ...form
}: FormProps & ActionFormProps<Input, Reply> & Readonly<{ onReply?(reply: Reply): string | undefined }>): ReactNode {
  const [isUnsaved, setUnsaved] = useState(false);
  useLeaveQuestion(isUnsaved);
  const onDone = (reply: Reply): void => {
    const message = onReply(reply);
    if (!message) return;
    setUnsaved(false);
    toast.success(message);
  };
  return (
    <div className="p-4" onChange={() => setUnsaved(true)}>
      <ActionForm {...form} input={{ workspace, ...input } as Input} onDone={onDone} />
    </div>
  );
}

export function AccessForm({
  people,
  restricted: wasRestricted,
  ...form
}: FormProps & Readonly<{ people: readonly Person[]; restricted: boolean }>): ReactNode {
  const [restricted, setRestricted] = useState(wasRestricted);
  const [chosen, setChosen] = useState(new Map<string, string>());
  const others = people.filter(
    ({ id, role, disabled, memberRole }) => role !== "admin" && (!disabled || memberRole || chosen.has(id)),
  );
  const members = Array.from(chosen, ([userId, role]) => ({
    userId,
    role: memberRoles.find((known) => known === role) ?? null,
  }));
  return (
    <SettingsForm {...form} action={setAccessAction} input={{ restricted, members }} submit="Save access">
      <Checkbox
        label="Limit it to named members"
        hint="No one else can tell that it exists. Admins always have access."
        checked={restricted}
        onValue={setRestricted}
      />
      {restricted && others.length === 0 && (
        <p className="text-sm text-muted">There are only admins so far. Invite people under Settings.</p>
      )}
      {restricted &&
        others.map(({ id, email, disabled, memberRole = "" }) => (
          <label key={id} className="grid max-w-lg grid-cols-[minmax(0,1fr)_9rem] items-center gap-3 text-sm">
            <span className="min-w-0 wrap-anywhere">
              {email} {disabled && <span className="text-muted">(disabled)</span>}
            </span>
            <Select
              aria-label={`Role of ${email}`}
              options={[["", "no access"], ...memberRoles]}
              value={chosen.get(id) ?? memberRole}
              onValue={(role) => setChosen(new Map(chosen).set(id, role))}
            />
          </label>
        ))}
    </SettingsForm>
  );
}

export function EngineSettingsForm({
  terraformWorkspace,
  workingDirectory,
  ...form
}: FormProps & Readonly<Record<"terraformWorkspace" | "workingDirectory", string>>): ReactNode {
  return (
    <SettingsForm {...form} action={setEngineSettingsAction} submit="Save values">
      <div className="grid gap-4 sm:grid-cols-2">
        <Input name="terraformWorkspace" label="terraform.workspace" defaultValue={terraformWorkspace} required code />
        <Input
          name="workingDirectory"
          label="path.cwd"
          hint="abspath() starts from it too. No such folder is opened."
          defaultValue={workingDirectory}
          required
          code
        />
      </div>
    </SettingsForm>
  );
}

type HostChoice = Readonly<{
  hosts: readonly Readonly<{ id: string; name: string }>[];
  current?: Readonly<{ id: string; name: string }>;
  footprints: readonly string[];
}>;

function HostFields({ hosts, current, footprints }: HostChoice): ReactNode {
  const [hostId, setHostId] = useState(current?.id);
  const options = hosts.map(({ id, name }) => [id, name] as const);
  return (
    <>
      <Select name="hostId" label="Host" options={options} defaultValue={hostId} onValue={setHostId} required />
      {current && hostId !== current.id && <Stranding host={current.name} footprints={footprints} />}
    </>
  );
}

export function ChangeHostDialog({ workspace, version, ...choice }: FormProps & HostChoice): ReactNode {
  return (
    <FormDialog
      opener="Change host"
      title="Change the Docker host"
      description="The next plan makes everything anew on the new host, and plans that wait go stale."
      action={chooseHostAction}
      input={{ workspace }}
      version={version}
      submit="Use this host"
    >
      <HostFields {...choice} />
    </FormDialog>
  );
}

export function ArchiveButton({
  workspace,
  version,
  archived,
}: FormProps & Readonly<{ archived: boolean }>): ReactNode {
  return archived ? (
    <ActionButton action={setArchivedAction} input={{ workspace, version, archived: false }}>
      Bring back
    </ActionButton>
  ) : (
    <FormDialog
      opener="Archive"
      title={`Archive ${workspace}`}
      description="Plans that wait go stale and lose their approvals. It takes no run and is not checked for drift until it is brought back. What it has in Docker keeps running."
      action={setArchivedAction}
      input={{ workspace, archived: true }}
      version={version}
      submit="Archive workspace"
      look="danger"
    />
  );
}

export function ProjectDialog({
  workspace,
  version,
  ...field
}: FormProps & ComponentProps<typeof ProjectField>): ReactNode {
  return (
    <FormDialog
      title="Change project"
      description="Leave it empty for none. Nothing changes in Docker, or in who has access."
      action={setProjectAction}
      input={{ workspace }}
      version={version}
      submit="Save project"
    >
      <ProjectField {...field} />
    </FormDialog>
  );
}

export function RenameDialog({ workspace, version }: FormProps): ReactNode {
  return (
    <FormDialog
      opener="Rename"
      title={`Rename ${workspace}`}
      description="Links and pipelines that use the old name stop working. Nothing changes in Docker."
      action={renameWorkspaceAction}
      input={{ workspace }}
      version={version}
      submit="Rename workspace"
      goTo="/"
    >
      <Input name="name" label="New name" defaultValue={workspace} required />
    </FormDialog>
  );
}
