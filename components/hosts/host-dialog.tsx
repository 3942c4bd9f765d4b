"use client";
import { type ReactNode, useState } from "react";
import { saveHostAction } from "@/app/actions/hosts";
import { Checkbox, Input, Textarea } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import type { Footprint } from "@/lib/server/hosts/footprints";
import type { HostListing } from "@/lib/server/hosts/hosts";
import { strandedByEdit } from "@/lib/server/hosts/stranding";
import { NEW } from "@/lib/server/new-version";
import { Stranding } from "./stranding";

type Props = Readonly<{ host?: HostListing; workspaces: readonly string[]; footprints?: readonly Footprint[] }>;

function Pem({ name, label, stored }: Readonly<{ name: string; label: string; stored?: boolean }>): ReactNode {
  return (
    <Textarea name={name} label={label} placeholder={stored ? "Unchanged" : "-----BEGIN …"} code className="max-h-24" />
  );
}

function HostFields({ host, workspaces, footprints = [] }: Props): ReactNode {
  const [address, setAddress] = useState(host?.address ?? "");
  const [useTls, setUseTls] = useState(host?.usesTls ?? true);
  const [guests, setGuests] = useState(host?.guests ?? []);
  const others = workspaces.filter((name) => !host?.workspaces.includes(name) || host.guests.includes(name));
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
      {others.length > 0 && (
        <fieldset className="grid gap-2">
          <legend className="mb-1 text-sm font-medium">Workspaces that may name it in a provider block</legend>
          {others.map((name) => (
            <Checkbox
              key={name}
              name="guests"
              value={name}
              label={name}
              checked={guests.includes(name)}
              onValue={(allowed) => setGuests(allowed ? [...guests, name] : guests.filter((one) => one !== name))}
            />
          ))}
        </fieldset>
      )}
      {host && (
        <Stranding
          host={host.address}
          footprints={strandedByEdit(host, { address: address.trim(), guests }, footprints)}
        />
      )}
    </>
  );
}

/** Adds a host, or edits the one given. */
export function HostDialog({ host, ...fields }: Props): ReactNode {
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
      <HostFields host={host} {...fields} />
    </FormDialog>
  );
}
