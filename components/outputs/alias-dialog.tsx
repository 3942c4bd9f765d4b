"use client";
import { type ReactNode, useState } from "react";
import { addAliasAction } from "@/app/actions/workspace-settings";
import { Input, Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { type BackendName, backendNames, backends, takesWorkspace } from "@/lib/state/backends";

const HINTS: Readonly<Record<string, string>> = {
  "remote name": "With a prefix, the prefix and the workspace argument together.",
  "local path":
    "As the reader writes it. For a Terraform workspace, such as terraform.tfstate.d/prod/terraform.tfstate.",
  "http address": "A user, a password and a query are left out.",
  "pg conn_str": "Only its host, port and database are kept. Leave it empty if the configuration has none.",
};

export function AliasDialog({ workspace }: Readonly<{ workspace: string }>): ReactNode {
  const [backend, setBackend] = useState<BackendName>("s3");
  const [settings, setSettings] = useState<Record<string, string>>({});
  const fields = { ...backends[backend], ...(takesWorkspace(backend) && { workspace: "default" }) };
  return (
    <FormDialog
      title="Map a backend"
      description={`A terraform_remote_state with these settings will read ${workspace}. Its other settings are ignored, and the backend is never contacted.`}
      action={addAliasAction}
      input={{ workspace, backend, settings }}
      onDone={() => setSettings({})}
      submit="Add mapping"
    >
      <Select
        label="Backend"
        options={backendNames}
        value={backend}
        onValue={(name) => setBackend(name as BackendName)}
      />
      {Object.entries<string | null>(fields).map(([name, fallback]) => (
        <Input
          key={name}
          // The form's `workspace` is the one whose settings these are.
          name={name === "workspace" ? undefined : name}
          label={name}
          hint={HINTS[`${backend} ${name}`]}
          placeholder={fallback ?? undefined}
          required={fallback === null}
          value={settings[name] ?? ""}
          onValue={(text) => setSettings({ ...settings, [name]: text })}
          code
        />
      ))}
    </FormDialog>
  );
}
