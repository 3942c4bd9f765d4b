"use client";
import { type ReactNode, useState } from "react";
import { Checkbox, Input } from "@/components/ui/fields";
import type { SourceListing } from "@/lib/server/modules/sources";

export function AccessFields({ address, source }: Readonly<{ address: string; source?: SourceListing }>): ReactNode {
  if (/^(git::)?http:/.test(address)) return null;
  if (/^(git::)?(ssh:|[^/]*@)/.test(address))
    return (
      <Input
        name="fingerprint"
        label="Fingerprint of the host’s key"
        hint={
          source ? undefined : "As the host’s owner publishes it. Plandock then makes a key, and shows it in the list."
        }
        placeholder="SHA256:…"
        defaultValue={source?.fingerprint ?? ""}
        code
      />
    );
  return (
    <>
      <Input
        name="token"
        type="password"
        label="Token"
        hint="Only for private modules. It needs only to read, and is stored encrypted."
        placeholder={source?.hasToken ? "Unchanged" : undefined}
        autoComplete="new-password"
      />
      <Input
        name="username"
        label="User name"
        hint="Only for a git token that has one of its own."
        defaultValue={source?.username}
        code
      />
      {source?.hasToken && <Checkbox name="forgetsToken" label="Forget the token" />}
    </>
  );
}

export function NewSourceFields(): ReactNode {
  const [address, setAddress] = useState("");
  return (
    <>
      <Input
        name="address"
        label="Address"
        hint="A host, an owner or one module: github.com/team, registry.opentofu.org/team or git@example.com:team."
        value={address}
        onValue={setAddress}
        required
        code
      />
      <AccessFields address={address.trim()} />
    </>
  );
}
