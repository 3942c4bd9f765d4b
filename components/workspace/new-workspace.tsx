"use client";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { createWorkspaceAction } from "@/app/actions/workspaces";
import { Input } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";

export function NewWorkspace(): ReactNode {
  const router = useRouter();
  return (
    <FormDialog
      openerLook="primary"
      title="New workspace"
      description="A workspace holds one configuration, its state and its history."
      action={createWorkspaceAction}
      submit="Create"
      onDone={({ name }) => router.push(`/workspaces/${name}/new`)}
    >
      <Input name="name" label="Name" placeholder="shop" required autoComplete="off" />
    </FormDialog>
  );
}
