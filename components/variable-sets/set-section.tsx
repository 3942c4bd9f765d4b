"use client";
import type { ReactNode } from "react";
import {
  changeVariableSetAction,
  deleteSharedVariableAction,
  deleteVariableSetAction,
  setSharedVariableAction,
} from "@/app/actions/variable-sets";
import { Checkbox, Input, Select } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import { VariableFields } from "@/components/workspace/settings/variable-dialogs";
import { listed } from "@/lib/review/findings/detector";
import { NEW } from "@/lib/server/new-version";
import type { listTakers, SetListing } from "@/lib/server/variable-sets/sets";
import { VariableRow } from "./variable-row";

type Takers = Awaited<ReturnType<typeof listTakers>>;

const GOES_STALE = "Plans that wait for approval go stale, in each workspace whose variables change.";

export function SetFields({ set, takers }: Readonly<{ set?: SetListing; takers: Takers }>): ReactNode {
  const shared = new Set(set?.workspaces.map(({ id }) => id));
  return (
    <>
      <Input name="name" label="Name" defaultValue={set?.name} maxLength={63} required autoComplete="off" />
      <Select
        name="projectId"
        label="Share it with a project"
        hint="Every workspace in the project gets it, those that join later too."
        options={[["", "None"], ...takers.projects.map(({ id, name }) => [id, name] as const)]}
        defaultValue={set?.project?.id}
      />
      <fieldset className="min-w-0">
        <legend className="text-sm font-medium">Share it with workspaces</legend>
        <p className="mb-1.5 text-xs text-muted">There it wins over the sets of their project.</p>
        <div className="grid max-h-52 gap-1.5 overflow-y-auto p-0.5">
          {takers.workspaces.map(({ id, name }) => (
            <Checkbox key={id} name="workspaceIds" value={id} label={name} defaultChecked={shared.has(id)} />
          ))}
        </div>
      </fieldset>
    </>
  );
}

export function SetSection({ set, takers }: Readonly<{ set: SetListing; takers: Takers }>): ReactNode {
  const { id: setId, name, project, workspaces, variables, version } = set;
  const sharers = [...(project ? [`the project ${project.name}`] : []), ...workspaces.map(({ name }) => name)];
  const setting = { description: GOES_STALE, action: setSharedVariableAction, input: { setId }, submit: "Save" };
  return (
    <Section
      title={name}
      description={sharers.length > 0 ? `Shared with ${listed(sharers)}.` : "Not shared with any workspace yet."}
      actions={
        <div className="flex flex-wrap gap-2">
          <FormDialog {...setting} title="Add a variable" version={NEW}>
            <VariableFields />
          </FormDialog>
          <FormDialog
            opener="Edit set"
            title={`Edit ${name}`}
            description={GOES_STALE}
            action={changeVariableSetAction}
            input={{ setId }}
            version={version}
            submit="Save set"
          >
            <SetFields {...{ set, takers }} />
          </FormDialog>
          <DangerDialog
            opener="Delete set"
            title={`Delete ${name}`}
            description={`Its values cannot be brought back. ${GOES_STALE}`}
            action={deleteVariableSetAction}
            input={{ setId }}
            version={version}
            submit="Delete set"
          />
        </div>
      }
    >
      {variables.length === 0 && <p className="px-4 py-3 text-sm text-muted">No variables. Add one.</p>}
      <ul className="divide-y">
        {variables.map((variable) => (
          <VariableRow key={variable.name} variable={variable}>
            <span className="flex">
              <FormDialog
                {...setting}
                opener="Edit"
                openerLook="quiet"
                title={`Edit ${variable.name}`}
                version={variable.version}
              >
                <VariableFields variable={variable} />
              </FormDialog>
              <DangerDialog
                opener="Delete"
                openerLook="quiet"
                title={`Delete ${variable.name}`}
                description={`Its value cannot be brought back. ${GOES_STALE}`}
                action={deleteSharedVariableAction}
                input={{ setId, name: variable.name }}
                version={variable.version}
                submit="Delete variable"
              />
            </span>
          </VariableRow>
        ))}
      </ul>
    </Section>
  );
}
