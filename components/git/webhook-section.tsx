import type { ReactNode } from "react";
import { makeWebhookSecretAction } from "@/app/actions/git";
import { Section } from "@/components/ui/page";
import { SecretDialog } from "@/components/ui/secret-dialog";
import { Time } from "@/components/ui/time";
import type { GitSettings } from "@/lib/server/git/status";
import { ForForge } from "./for-forge";

export function WebhookSection({
  workspace,
  current,
}: Readonly<{ workspace: string; current: GitSettings }>): ReactNode {
  const { url, hasSecret, calledAt } = current.webhook;
  return (
    <Section
      title="Webhook"
      description="Optional. Plandock finds a new commit within a minute, and with a webhook at once."
      actions={
        <SecretDialog
          title={hasSecret ? "Replace the secret" : "Make a secret"}
          description={`One webhook serves every workspace on this repository.${hasSecret ? " The old secret stops working at once." : ""}`}
          action={makeWebhookSecretAction}
          input={{ workspace }}
          submit="Make the secret"
          secret={{ label: "Secret", hint: "Give it to the forge, with the address. It is not shown again." }}
        />
      }
    >
      {hasSecret && (
        <div className="grid grid-cols-1 gap-2 p-4">
          <ForForge
            label="Address"
            hint="Send push and pull request events here, from GitHub, GitLab, Gitea or Forgejo."
            text={url}
          />
          <p className="text-sm text-muted">
            {calledAt ? <Time label="Last called" at={calledAt} /> : "No signed call has come yet."}
          </p>
        </div>
      )}
    </Section>
  );
}
