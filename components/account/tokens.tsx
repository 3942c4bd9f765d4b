import type { ReactNode } from "react";
import { createTokenAction, revokeTokenAction } from "@/app/actions/account";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { Input, Select } from "@/components/ui/fields";
import { DangerDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { SecretDialog } from "@/components/ui/secret-dialog";
import { Time } from "@/components/ui/time";
import type { Role } from "@/lib/server/access/permissions";
import type { TokenListing } from "@/lib/server/accounts/tokens";
import { RoleSelect } from "./role-select";

const LIFETIMES = [7, 30, 90, 365, 0].map((days) => [days, days ? `In ${days} days` : "Never"] as const);

function NewToken({ roles }: Readonly<{ roles: readonly Role[] }>): ReactNode {
  return (
    <SecretDialog
      opener="New token"
      openerLook="primary"
      title="New API token"
      description="A token acts as you, but can never approve a run."
      action={createTokenAction}
      submit="Create token"
      secret={{
        label: "Your token",
        hint: "Copy it now: it is not shown again. plandock push reads it from PLANDOCK_TOKEN.",
      }}
    >
      <Input name="name" label="Name" placeholder="GitHub Actions" required autoComplete="off" />
      <RoleSelect
        choices={roles}
        initial={roles.includes("planner") ? "planner" : "viewer"}
        hint="It never exceeds your own."
      />
      <Select name="days" label="Expires" options={LIFETIMES} defaultValue={90} />
    </SecretDialog>
  );
}

function TokenRow({ id, name, role, expiresAt, expired, lastUsedAt }: TokenListing): ReactNode {
  return (
    <ListRow
      title={
        <>
          {name} <Badge>{role}</Badge> {expired && <Badge tone="red">Expired</Badge>}
        </>
      }
      detail={
        <>
          {lastUsedAt ? <Time label="Last used" at={lastUsedAt} /> : "Never used"}
          {" · "}
          {expiresAt ? <Time label={expired ? "expired" : "expires"} at={expiresAt} /> : "never expires"}
        </>
      }
    >
      <DangerDialog
        opener="Revoke"
        title={`Revoke ${name}`}
        description="Whatever uses this token stops working at once."
        action={revokeTokenAction}
        input={{ id }}
        submit="Revoke token"
      />
    </ListRow>
  );
}

export function Tokens({
  tokens,
  roles,
}: Readonly<{ tokens: readonly TokenListing[]; roles: readonly Role[] }>): ReactNode {
  return (
    <Section title="API tokens" actions={<NewToken roles={roles} />}>
      {tokens.length === 0 ? (
        <EmptyState title="No tokens yet">Make one to push runs from your terminal or a pipeline.</EmptyState>
      ) : (
        <ul aria-label="API tokens" className="divide-y">
          {tokens.map((token) => (
            <TokenRow key={token.id} {...token} />
          ))}
        </ul>
      )}
    </Section>
  );
}
