import type { ReactNode } from "react";
import { revealSecretAction } from "@/app/actions/on-call";
import { Select } from "@/components/ui/fields";
import { SecretDialog } from "@/components/ui/secret-dialog";

/** `names` are attributes of the resource at `address`, or without one outputs. */
type Props = Readonly<{ workspace: string; address?: string; names: readonly string[] }>;

export function RevealButton({ workspace, address, names }: Props): ReactNode {
  return (
    names.length > 0 && (
      <SecretDialog
        opener="Reveal…"
        title="Reveal a secret"
        description="The audit log records that you have seen it."
        action={revealSecretAction}
        input={{ workspace, address }}
        submit="Reveal"
        secret={{ label: "Value", hint: "It is hidden again when you close this." }}
      >
        <Select name="name" label={address ? "Attribute" : "Output"} options={names} code />
      </SecretDialog>
    )
  );
}
