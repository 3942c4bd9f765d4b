import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { addWebhookAction, chooseKindsAction, removeWebhookAction, testWebhookAction } from "@/app/actions/webhooks";
import { ChoiceSelect } from "@/components/choices/choice-select";
import { targetFormats } from "@/components/notifications/formats";
import { KindBoxes } from "@/components/notifications/kind-boxes";
import { TargetFields } from "@/components/notifications/target-fields";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { Input } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { SecretDialog } from "@/components/ui/secret-dialog";
import { Time } from "@/components/ui/time";
import { allKinds } from "@/lib/server/notifications/kinds";
import { listWebhooks, type WebhookListing } from "@/lib/server/notifications/webhooks";
import { settings } from "@/lib/server/settings";

export const metadata: Metadata = { title: "Notifications" };

function AddTarget(): ReactNode {
  return (
    <SecretDialog
      opener="Add target"
      openerLook="primary"
      title="Add a target"
      description="It gets names, counts and each run’s message, and no values."
      action={addWebhookAction}
      submit="Add"
      secret={{
        label: "Signing secret",
        hint: "Give it to the receiver now, to check signatures with. It is not shown again.",
      }}
    >
      <Input name="name" label="Name" placeholder="#deploys" required autoComplete="off" />
      <TargetFields hasEmail={!!settings().smtp} />
      <ChoiceSelect
        name="workspace"
        label="Workspace"
        query={{ of: "workspaces" }}
        by="name"
        first={["", "All workspaces"]}
      />
      <KindBoxes chosen={allKinds} />
    </SecretDialog>
  );
}

function TargetRow({
  id,
  name,
  format,
  kinds,
  recipient,
  workspace,
  lastResult,
  waiting,
  version,
}: WebhookListing): ReactNode {
  return (
    <ListRow
      title={name}
      badge={
        lastResult && (
          <Badge tone={lastResult.delivered ? "green" : "red"}>{lastResult.delivered ? "Delivered" : "Failed"}</Badge>
        )
      }
      detail={
        <>
          <p>
            {targetFormats[format]} to {recipient} · {workspace ?? "all workspaces"} ·{" "}
            {kinds.length === allKinds.length
              ? "every kind of message"
              : `${kinds.length} of ${allKinds.length} kinds of message`}
          </p>
          <p aria-live="polite">
            {lastResult ? (
              <>
                Last tried <Time at={lastResult.at} />. {lastResult.detail}
              </>
            ) : (
              "Nothing has been sent yet."
            )}
            {waiting > 0 && ` ${plural(waiting, "message")} waiting.`}
          </p>
        </>
      }
    >
      <ActionButton action={testWebhookAction} input={{ id }}>
        Send a test
      </ActionButton>
      <FormDialog
        opener="Messages"
        title={`Messages for ${name}`}
        description="It gets only the kinds that you choose."
        action={chooseKindsAction}
        input={{ id }}
        version={version}
        submit="Save"
      >
        <KindBoxes chosen={kinds} />
      </FormDialog>
      <DangerDialog
        opener="Remove"
        title={`Remove ${name}`}
        description="Messages that still wait for it are dropped."
        action={removeWebhookAction}
        input={{ id }}
        version={version}
        submit="Remove target"
      />
    </ListRow>
  );
}

export default async function NotificationsPage(): Promise<ReactNode> {
  const webhooks = await listWebhooks(await authorizePage("server.settings", {}));
  return (
    <Section
      title="Notifications"
      description="Where to tell of runs, drift, and the health of containers and hosts."
      actions={<AddTarget />}
    >
      {webhooks.length === 0 ? (
        <EmptyState title="No targets yet">
          Add a Slack channel’s incoming webhook, a URL of your own, or email addresses.
        </EmptyState>
      ) : (
        <ul aria-label="Targets" className="divide-y">
          {webhooks.map((webhook) => (
            <TargetRow key={webhook.id} {...webhook} />
          ))}
        </ul>
      )}
    </Section>
  );
}
