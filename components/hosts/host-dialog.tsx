"use client";
import { type ReactNode, useState } from "react";
import { saveHostAction } from "@/app/actions/hosts";
import { WorkspaceBoxes } from "@/components/choices/workspace-boxes";
import { Checkbox, Input, Textarea } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import type { HostListing } from "@/lib/server/hosts/hosts";
import { NEW } from "@/lib/server/new-version";
import { HostStranding } from "./host-stranding";

type Props = Readonly<{ host?: HostListing }>;

function Pem({ name, label, stored }: Readonly<{ name: string; label: string; stored?: boolean }>): ReactNode {
  return (
    <Textarea name={name} label={label} placeholder={stored ? "Unchanged" : "-----BEGIN …"} code className="max-h-24" />
  );
}

function HostFields({ host }: Props): ReactNode {
  const [address, setAddress] = useState(host?.address ?? "");
  const [useTls, setUseTls] = useState(host?.usesTls ?? true);
  const [guests, setGuests] = useState(host?.guests ?? []);
  return (
    <>
      <Input name="name" label="Name" placeholder="prod-1" defaultValue={host?.name} required autoComplete="off" />
      <Input
        name="address"
        label="Address"
        hint="unix://, tcp:// or ssh://user@host"
        value={address}
        onValue={setAddress}
        required
        code
      />
      {address.startsWith("ssh://") && (
        <Pem name="sshKey" label="SSH private key, with no passphrase" stored={host?.hasSshKey} />
      )}
      {address.startsWith("tcp://") && (
        <Checkbox
          name="useTls"
          label="Use TLS"
          hint="Without it, anyone who can reach the port is root on the host."
          checked={useTls}
          onValue={setUseTls}
        />
      )}
      {address.startsWith("tcp://") && useTls && (
        <>
          <Pem name="ca" label="CA certificate" stored={host?.usesTls} />
          <Pem name="cert" label="Client certificate" stored={host?.usesTls} />
          <Pem name="key" label="Client key" stored={host?.usesTls} />
        </>
      )}
      <Textarea
        name="aliases"
        label="Aliases"
        hint="Other addresses that a provider block may use to mean this host, one to a line."
        defaultValue={host?.aliases.join("\n")}
        code
      />
      <WorkspaceBoxes
        legend="Workspaces that may name it in a provider block"
        name="guests"
        query={{ of: "workspaces", offHost: host?.id }}
        chosen={host?.guests}
        onChange={setGuests}
      />
      {host && <HostStranding host={host} edit={{ address: address.trim(), guests }} />}
    </>
  );
}

/** Adds a host, or edits the one given. */
export function HostDialog({ host }: Props): ReactNode {
  return (
    <FormDialog
      opener={host ? "Edit" : "Add a host"}
      openerLook={host ? "plain" : "primary"}
      title={host ? `Edit ${host.name}` : "Add a host"}
      description="Keys are stored encrypted, and never shown again."
      action={saveHostAction}
      input={{ id: host?.id }}
      version={host?.version ?? NEW}
      submit="Save host"
    >
      <HostFields host={host} />
    </FormDialog>
  );
}
