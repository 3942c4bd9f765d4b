"use client";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import type { Action } from "@/app/actions/action";
import { postForm } from "@/components/hooks/requests";
import { checkUploadSize } from "@/components/new-run/send-files";
import { ActionButton } from "@/components/ui/action-button";
import type { ActionFormProps } from "@/components/ui/action-form";
import type { ButtonProps } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { type DialogProps, FormDialog } from "@/components/ui/form-dialog";

// Each of these makes a run, and goes to its page.

type Made = Readonly<{ id: string }>;

function useOpenRun(): (run: Made) => void {
  const router = useRouter();
  return ({ id }) => router.push(`/runs/${id}`);
}

export function RunButton<Given>(
  props: ButtonProps & Readonly<{ action: Action<Given, Made>; input: NoInfer<Given> }>,
): ReactNode {
  return <ActionButton {...props} onDone={useOpenRun()} />;
}

export function RunDialog<Given>(props: DialogProps & ActionFormProps<Given, Made>): ReactNode {
  return <FormDialog {...props} onDone={useOpenRun()} />;
}

export function MoveInDialog({ workspace }: Readonly<{ workspace: string }>): ReactNode {
  const send: Action<Readonly<{ file: File }>, Made> = async ({ file }) => {
    await checkUploadSize(1, file.size);
    const body = new FormData();
    body.append("files", file, "terraform.tfstate");
    return { data: await postForm(`/api/workspaces/${workspace}/state`, body) };
  };
  return (
    <RunDialog
      opener="Move a state in…"
      title="Move a state in"
      description="This makes a run that takes over what the file describes, and changes nothing on the host. The workspace must be empty, or the file a later state of the same lineage."
      action={send}
      submit="Plan the move"
    >
      <Input
        name="file"
        type="file"
        label="State file"
        hint="terraform.tfstate, or what terraform state pull prints."
        required
      />
    </RunDialog>
  );
}
