import type { ReactNode } from "react";
import { shareOutputsAction, stopSharingAction } from "@/app/actions/workspace-settings";
import { ChoiceSelect } from "@/components/choices/choice-select";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { Checkbox } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { NEW } from "@/lib/server/new-version";
import type { Relation } from "@/lib/server/outputs/standing";
import { OtherWorkspace, OutputNames } from "./names";

function WhatIsRead({ share, standing }: Relation): ReactNode {
  if (!standing) return "Nothing that is applied reads them yet.";
  const { names, serial, changed } = standing;
  return (
    <>
      Reads {!names ? "all outputs" : names.length === 0 ? "no output by name" : <OutputNames names={names} />}, as of
      version {serial}.{" "}
      {changed.length > 0 && (
        <>
          Changed since: <OutputNames names={changed} />.
        </>
      )}
      {!share && "Its next plan will fail."}
    </>
  );
}

function RelationRow({ children, ...relation }: Relation & Readonly<{ children?: ReactNode }>): ReactNode {
  const { name, share, standing } = relation;
  return (
    <ListRow
      title={<OtherWorkspace name={name} path="/settings/outputs" />}
      badge={
        <>
          {share?.includesSensitive && <Badge>Sensitive too</Badge>}
          {!share && <Badge tone="red">No longer shared</Badge>}
          {!!standing?.changed.length && <Badge tone="amber">Behind</Badge>}
        </>
      }
      detail={<WhatIsRead {...relation} />}
    >
      {children}
    </ListRow>
  );
}

const SensitiveBox = ({ isChecked }: Readonly<{ isChecked?: boolean }>): ReactNode => (
  <Checkbox
    name="includesSensitive"
    label="Share sensitive outputs too"
    hint="They stay masked on its pages, but whoever may plan there can work them out."
    defaultChecked={isChecked}
  />
);

type ReadersProps = Readonly<{ workspace: string; readers: readonly Relation[]; hasChoices: boolean }>;

export function Readers({ workspace, readers, hasChoices }: ReadersProps): ReactNode {
  return (
    <Section
      title="Who may read these outputs"
      description="A reader is planned again when an output that it uses changes."
      actions={
        hasChoices && (
          <FormDialog
            openerLook="primary"
            title="Share with a workspace"
            description={`Whoever may see that workspace will see the outputs of ${workspace} that are not sensitive.`}
            action={shareOutputsAction}
            input={{ workspace }}
            version={NEW}
            submit="Share outputs"
          >
            <ChoiceSelect name="readerId" label="Workspace" query={{ forOutputsOf: workspace }} />
            <SensitiveBox />
          </FormDialog>
        )
      }
    >
      {readers.length === 0 && (
        <EmptyState title="Shared with no workspace">
          {hasChoices ? "Share them with a workspace" : "Create another workspace and share them with it"}, and its
          configuration can read them as shown below.
        </EmptyState>
      )}
      <ul aria-label="Readers" className="divide-y">
        {readers.map((reader) => {
          const { id: readerId, name, share } = reader;
          const form = { input: { workspace, readerId }, version: share?.version ?? NEW };
          return (
            <RelationRow key={readerId} {...reader}>
              <FormDialog
                {...form}
                opener={share ? "Change" : "Share again"}
                title={`Share with ${name}`}
                description="Its waiting plans go stale if they would now read something else."
                action={shareOutputsAction}
                submit="Save"
              >
                <SensitiveBox isChecked={share?.includesSensitive} />
              </FormDialog>
              {share && (
                <DangerDialog
                  {...form}
                  opener="Stop sharing"
                  title={`Stop sharing with ${name}`}
                  description="Its waiting plans that read these outputs go stale, and new ones fail. Its state keeps the values that it has read."
                  action={stopSharingAction}
                  submit="Stop sharing"
                />
              )}
            </RelationRow>
          );
        })}
      </ul>
    </Section>
  );
}

export function Sources({ sources }: Readonly<{ sources: readonly Relation[] }>): ReactNode {
  return (
    <Section title="What this workspace may read">
      {sources.length === 0 && (
        <p className="p-4 text-sm text-muted">
          No workspace shares its outputs with this one. That is set on this page of the other workspace.
        </p>
      )}
      <ul aria-label="Sources" className="divide-y">
        {sources.map((source) => (
          <RelationRow key={source.id} {...source} />
        ))}
      </ul>
    </Section>
  );
}
