import type { ReactNode } from "react";
import { deleteWorkspaceAction } from "@/app/actions/workspace-settings";
import { Input } from "@/components/ui/fields";
import { DangerDialog } from "@/components/ui/form-dialog";

export function DeleteDialog({ workspace }: Readonly<{ workspace: string }>): ReactNode {
  return (
    <DangerDialog
      opener="Delete"
      title={`Delete ${workspace}`}
      description="Its runs, those that wait too, its state history, variables and settings are deleted, and cannot be brought back. The audit log keeps what happened in it."
      action={deleteWorkspaceAction}
      input={{ workspace }}
      submit="Delete workspace"
      goTo="/"
    >
      <Input name="name" label={`Type ${workspace} to confirm`} required code />
    </DangerDialog>
  );
}
