import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { revokeSessionAction } from "@/app/actions/account";
import { ChangePassword } from "@/components/account/change-password";
import { Tokens } from "@/components/account/tokens";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { ListRow } from "@/components/ui/list-row";
import { Page, Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { hasPassword, listSessions } from "@/lib/server/accounts/own-account";
import { listTokens, tokenRoles } from "@/lib/server/accounts/tokens";

export const metadata: Metadata = { title: "Your account" };

export default async function AccountPage(): Promise<ReactNode> {
  const grant = await authorizePage("server.own-account", {});
  const { actor } = grant;
  return (
    <Page
      title="Your account"
      description={`${actor.email} · ${actor.role}`}
      actions={(await hasPassword(grant)) && <ChangePassword />}
    >
      <Tokens tokens={await listTokens(grant)} roles={await tokenRoles(actor)} />
      <Section title="Sessions" description="Where you are signed in.">
        <ul aria-label="Sessions" className="divide-y">
          {(await listSessions(grant)).map(({ id, device, address, createdAt, current }) => (
            <ListRow
              key={id}
              title={device}
              badge={current && <Badge>This browser</Badge>}
              detail={
                <>
                  Signed in <Time at={createdAt} /> {address && `from ${address}`}
                </>
              }
            >
              {!current && (
                <ActionButton look="danger" action={revokeSessionAction} input={{ id }}>
                  Revoke
                </ActionButton>
              )}
            </ListRow>
          ))}
        </ul>
      </Section>
    </Page>
  );
}
