import type { ReactNode } from "react";
import { removeAliasAction } from "@/app/actions/workspace-settings";
import { DangerDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import type { AliasListing } from "@/lib/server/outputs/aliases";
import { AliasDialog } from "./alias-dialog";

const example = (name: string): string => `data "terraform_remote_state" "${name.replace(/^(?=\d)|\./g, "_")}" {
  backend = "remote"
  config = {
    workspaces = { name = "${name}" }
  }
}`;

export function Aliases({
  workspace,
  aliases,
}: Readonly<{ workspace: string; aliases: readonly AliasListing[] }>): ReactNode {
  return (
    <Section
      title="How a reader names it"
      description="By its name, or by the backend that its state was in before."
      actions={<AliasDialog workspace={workspace} />}
    >
      <pre className="m-4 rounded-md bg-subtle p-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap">
        {example(workspace)}
      </pre>
      <ul aria-label="Mapped backends" className="divide-y not-empty:border-t">
        {aliases.map(({ key, backend, settings }) => (
          <ListRow
            key={key}
            title={<span className="font-mono text-sm">{backend}</span>}
            detail={Object.entries(settings).map(([name, text]) => (
              <span key={name} className="block font-mono text-xs">
                {name} = {JSON.stringify(text)}
              </span>
            ))}
          >
            <DangerDialog
              opener="Remove"
              title="Remove this mapping"
              description={`Configurations with these settings will fail to plan, and waiting plans that read ${workspace} go stale.`}
              action={removeAliasAction}
              input={{ workspace, place: key }}
              submit="Remove mapping"
            />
          </ListRow>
        ))}
      </ul>
    </Section>
  );
}
