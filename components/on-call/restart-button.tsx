"use client";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { restartContainerAction } from "@/app/actions/on-call";
import { FormDialog } from "@/components/ui/form-dialog";

export function RestartButton({ workspace, address }: Readonly<{ workspace: string; address: string }>): ReactNode {
  return (
    <FormDialog
      opener="Restart…"
      title="Restart this container"
      description="It stops and starts again now, with no run, and so do containers that share its network. Its files and volumes stay. The audit log records it."
      action={restartContainerAction}
      input={{ workspace, address }}
      submit="Restart"
      onDone={(restarted) => toast.success(`Restarted ${restarted.join(", ")}.`)}
    />
  );
}
