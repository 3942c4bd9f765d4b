import Link from "next/link";
import type { ReactNode } from "react";
import { deleteEnvironmentAction, setEnvironmentAction } from "@/app/actions/plugins";
import { Badge } from "@/components/ui/badge";
import { Checkbox, Input, Textarea } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { Release } from "@/lib/jobs/plugins";
import { NEW } from "@/lib/server/new-version";
import type { EnvironmentListing } from "@/lib/server/plugins/environment";

type Props = Readonly<{ workspace: string; plugins: readonly Release[]; environment: readonly EnvironmentListing[] }>;

/** Adds a variable, or gives this one another value. */
function VariableDialog({
  workspace,
  variable,
}: Readonly<{ workspace: string; variable?: EnvironmentListing }>): ReactNode {
  return (
    <FormDialog
      opener={variable ? "Replace" : "Add an environment variable"}
      title={variable ? `Replace ${variable.name}` : "Add an environment variable"}
      description="Its value is stored encrypted, and never shown again. Plans that wait go stale."
      action={setEnvironmentAction}
      input={{ workspace, ...(variable && { name: variable.name }) }}
      version={variable?.version ?? NEW}
      submit="Save variable"
    >
      {!variable && <Input name="name" label="Name" placeholder="AWS_ACCESS_KEY_ID" required code />}
      <Textarea name="value" label="Value" required code className="max-h-40" />
      <Checkbox
        name="masked"
        label="Mask it in plans, state, errors and logs"
        hint="Turn this off for a region or the like, or every id that holds it is masked too."
        defaultChecked={variable?.masked ?? true}
      />
    </FormDialog>
  );
}

export function PluginSettings({ workspace, plugins, environment }: Props): ReactNode {
  return (
    <Section
      title="Plugins and their environment"
      description="Credentials for providers that are not built in. Only plugins see these variables."
      actions={<VariableDialog workspace={workspace} />}
    >
      <div className="grid grid-cols-1 gap-3 p-4">
        <p className="text-sm wrap-anywhere">
          It may use {plugins.map(({ source, version }) => `${source} ${version}`).join(", ") || "no plugin"}.{" "}
          <Link href="/settings/plugins" className="link">
            Choose plugins
          </Link>
        </p>
        {plugins.length + environment.length > 0 && (
          <Notice tone="amber">
            With a plugin, whoever may plan here can use these credentials and reach the worker&apos;s network, with no
            approval.
          </Notice>
        )}
      </div>
      <ul className="divide-y not-empty:border-t">
        {environment.map((variable) => (
          <ListRow
            key={variable.name}
            title={<span className="font-mono text-sm">{variable.name}</span>}
            badge={!variable.masked && <Badge>Not masked</Badge>}
            detail={<Time label="Set" at={variable.updatedAt} />}
          >
            <VariableDialog workspace={workspace} variable={variable} />
            <DangerDialog
              opener="Delete"
              title={`Delete ${variable.name}`}
              description="Its value cannot be brought back, and plans that wait go stale."
              action={deleteEnvironmentAction}
              input={{ workspace, name: variable.name }}
              version={variable.version}
              submit="Delete variable"
            />
          </ListRow>
        ))}
      </ul>
    </Section>
  );
}
