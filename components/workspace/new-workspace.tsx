"use client";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { createWorkspaceAction } from "@/app/actions/workspaces";
import { ProjectField } from "@/components/home/project-field";
import { Input, Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";

type Props = Readonly<{ hosts: readonly string[] }>;

export function NewWorkspace({ hosts }: Props): ReactNode {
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
      {hosts.length > 0 && <Select name="host" label="Host" hint="Where its containers will run." options={hosts} />}
      <ProjectField />
    </FormDialog>
  );
}
