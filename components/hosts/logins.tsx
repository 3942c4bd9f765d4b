import type { ReactNode } from "react";
import { removeLoginAction, setLoginAction } from "@/app/actions/hosts";
import { ActionButton } from "@/components/ui/action-button";
import { Input } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import type { HostListing } from "@/lib/server/hosts/hosts";
import type { LoginListing } from "@/lib/server/hosts/logins";
import { NEW } from "@/lib/server/new-version";

type Props = Readonly<{ host: HostListing }>;

/** Adds a login, or replaces the one given. */
function LoginDialog({ host: { id, name }, login }: Props & Readonly<{ login?: LoginListing }>): ReactNode {
  return (
    <FormDialog
      opener={login ? "Replace" : "Add a login"}
      openerLook={login && "quiet"}
      title={`A registry login for ${name}`}
      description="Every workspace that may use this host can pull and push with it. The password is stored encrypted, and never shown again."
      action={setLoginAction}
      input={{ id }}
      version={login?.version ?? NEW}
      submit="Save login"
    >
      <Input
        name="address"
        label="Registry"
        placeholder="ghcr.io"
        hint="Docker Hub is docker.io."
        defaultValue={login?.address}
        readOnly={!!login}
        required
        autoComplete="off"
      />
      <Input name="username" label="Username" defaultValue={login?.username} required autoComplete="off" />
      <Input name="password" type="password" label="Password or token" required autoComplete="new-password" />
    </FormDialog>
  );
}

export function Logins({ host }: Props): ReactNode {
  return (
    <div className="grid justify-items-start gap-1">
      {host.logins.map((login) => (
        <div key={login.address} className="flex flex-wrap items-center">
          <span className="mr-1">
            {login.username} at {login.address}
          </span>
          <span className="flex">
            <LoginDialog host={host} login={login} />
            <ActionButton
              look="quiet"
              action={removeLoginAction}
              input={{ id: host.id, address: login.address, version: login.version }}
              aria-label={`Remove the login for ${login.address}`}
            >
              Remove
            </ActionButton>
          </span>
        </div>
      ))}
      <LoginDialog host={host} />
    </div>
  );
}
