"use client";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { setFromTfvarsAction, setVariableAction } from "@/app/actions/variables";
import { useJson } from "@/components/hooks/use-json";
import { Checkbox, Input, Select, Textarea } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { NEW } from "@/lib/server/new-version";
import type { VariableListing } from "@/lib/server/workspaces/variables";

const TYPES = ["string", "number", "bool", ["expression", "list, map or object, in HCL"]] as const;
const GOES_STALE = "Plans that wait for approval go stale.";
const WRITE_ONLY = "It can be replaced, but is never shown again.";

/** Adds a variable, or edits the one given. */
export function VariableDialog({
  workspace,
  variable,
}: Readonly<{ workspace: string; variable?: VariableListing }>): ReactNode {
  return (
    <FormDialog
      opener={variable ? "Edit" : "Add a variable"}
      openerLook={variable ? "quiet" : "primary"}
      title={variable ? `Edit ${variable.name}` : "Add a variable"}
      description={GOES_STALE}
      action={setVariableAction}
      input={{ workspace }}
      version={variable?.version ?? NEW}
      submit="Save"
    >
      <VariableFields variable={variable} />
    </FormDialog>
  );
}

export function VariableFields({ variable }: Readonly<{ variable?: VariableListing }>): ReactNode {
  const { data: loaded, error } = useJson<string>(variable?.whole?.url);
  // An excerpt must never be saved in the value's place.
  const isAwaited = !!variable?.whole && loaded === undefined;
  return (
    <>
      <Input name="name" label="Name" defaultValue={variable?.name} readOnly={!!variable} required code />
      <Select name="type" label="Type" options={TYPES} defaultValue={variable?.type} />
      <Textarea
        key={String(isAwaited)}
        name="text"
        label="Value"
        placeholder={isAwaited ? (error?.message ?? "Loading…") : undefined}
        defaultValue={isAwaited ? "" : (loaded ?? variable?.text ?? "")}
        required={isAwaited || variable?.text === null}
        code
        className="max-h-72"
      />
      <Checkbox
        name="sensitive"
        label="Sensitive"
        hint={WRITE_ONLY}
        defaultChecked={variable?.sensitive}
        disabled={variable?.sensitive}
      />
    </>
  );
}

function TfvarsFields(): ReactNode {
  const [text, setText] = useState("");
  const load = async ({ target }: ChangeEvent<HTMLInputElement>): Promise<void> =>
    setText((await target.files?.[0]?.text()) ?? text);
  return (
    <>
      <Input
        type="file"
        label="File"
        accept=".tfvars,.json"
        onChange={load}
        className="file:mr-3 file:font-medium file:text-accent"
      />
      <Textarea
        name="text"
        label="Or paste it"
        placeholder={'stage = "prod"'}
        value={text}
        onValue={setText}
        required
        code
        className="max-h-72 min-h-24"
      />
      <Checkbox
        name="sensitive"
        label="All of these are sensitive"
        hint="They can be replaced, but are never shown again."
      />
      <Checkbox name="replaces" label="Replace variables that exist" hint="Their old values cannot be brought back." />
    </>
  );
}

export function TfvarsDialog({ workspace, version }: Readonly<{ workspace: string; version: string }>): ReactNode {
  return (
    <FormDialog
      opener="Import .tfvars"
      title="Import a .tfvars file"
      description={GOES_STALE}
      action={setFromTfvarsAction}
      input={{ workspace }}
      version={version}
      submit="Import"
    >
      <TfvarsFields />
    </FormDialog>
  );
}
