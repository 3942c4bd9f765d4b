import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { addWebhookAction, removeWebhookAction, testWebhookAction } from "@/app/actions/webhooks";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { Input, Select } from "@/components/ui/fields";
import { DangerDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { SecretDialog } from "@/components/ui/secret-dialog";
import { Time } from "@/components/ui/time";
import { listWebhooks, type WebhookListing } from "@/lib/server/notifications/webhooks";
import { listWorkspaces } from "@/lib/server/workspaces/workspaces";

export const metadata: Metadata = { title: "Notifications" };

const FORMATS = { slack: "Slack message", json: "Signed JSON webhook" };

function AddTarget({ workspaces }: Readonly<{ workspaces: readonly Readonly<{ name: string }>[] }>): ReactNode {
  return (
    <SecretDialog
      opener="Add target"
      openerLook="primary"
      title="Add a target"
      description="It gets each run’s message, author and counts, and no values."
      action={addWebhookAction}
      submit="Add"
      secret={{
        label: "Signing secret",
        hint: "Give it to the receiver now, to check signatures with. It is not shown again.",
      }}
    >
      <Input name="name" label="Name" placeholder="#deploys" required autoComplete="off" />
      <Select name="format" label="Format" options={Object.entries(FORMATS)} />
      <Input
        name="url"
        type="url"
        label="URL"
        hint="Stored encrypted. Only its host is shown again."
        placeholder="https://hooks.slack.com/services/…"
        required
        autoComplete="off"
      />
      <Select
        name="workspace"
        label="Workspace"
        options={[["", "All workspaces"], ...workspaces.map(({ name }) => name)]}
      />
    </SecretDialog>
  );
}

function TargetRow({ id, name, format, host, workspace, lastResult, waiting, version }: WebhookListing): ReactNode {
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
            {FORMATS[format]} to {host} · {workspace ?? "all workspaces"}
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
  const workspaces = await listWorkspaces(await authorizePage("server.read", {}));
  return (
    <Section
      title="Notifications"
      description="Sent when a run needs approval, is applied or fails."
      actions={<AddTarget workspaces={workspaces} />}
    >
      {webhooks.length === 0 ? (
        <EmptyState title="No targets yet">Add a Slack channel’s incoming webhook, or a URL of your own.</EmptyState>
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
