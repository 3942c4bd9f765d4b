import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import {
  changeRoleAction,
  invitePersonAction,
  resetPasswordAction,
  setDisabledAction,
  setForgeLoginsAction,
} from "@/app/actions/people";
import { RoleSelect } from "@/components/account/role-select";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { Input } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { SecretDialog } from "@/components/ui/secret-dialog";
import { listPeople, type Person } from "@/lib/server/accounts/people";
import { settings } from "@/lib/server/settings";

export const metadata: Metadata = { title: "People" };

const linkField = (isInvitation: boolean): Readonly<{ label: string; hint: string }> => ({
  label: "Their link",
  hint: `${isInvitation && settings().smtp ? "It is on its way to them by email" : "Send it to them privately"}. It works once, within 7 days, and is not shown again.`,
});

type RowProps = Person & Readonly<{ isMe: boolean }>;

function PersonActions({
  id: userId,
  email,
  role,
  disabled,
  invited,
  version,
  linkVersion,
  forgeLogins,
  isMe,
}: RowProps): ReactNode {
  if (disabled)
    return (
      <ActionButton action={setDisabledAction} input={{ userId, version, disabled: false }}>
        Enable
      </ActionButton>
    );
  return (
    <>
      <FormDialog
        title="Change role"
        description={`What ${email} may do. In a workspace limited to members, the role there counts, except for admins.`}
        action={changeRoleAction}
        input={{ userId }}
        version={version}
        submit="Save role"
        goTo={isMe ? "/" : undefined}
      >
        <RoleSelect initial={role} />
      </FormDialog>
      <FormDialog
        title="Forge accounts"
        description={`Commits and merged pull requests by these accounts make ${email} an author of their run, whichever email a commit has.`}
        action={setForgeLoginsAction}
        input={{ userId }}
        version={version}
        submit="Save accounts"
      >
        <Input
          name="forgeLogins"
          label="User names"
          hint="On GitHub, GitLab, Gitea or Forgejo, with spaces between them."
          defaultValue={forgeLogins.join(" ")}
          autoComplete="off"
          code
        />
      </FormDialog>
      {!isMe && (
        <>
          <SecretDialog
            title={invited ? "Invite again" : "Reset password"}
            description={
              invited
                ? `The earlier link for ${email} stops working.`
                : `This signs ${email} out everywhere, and their password stops working.`
            }
            action={resetPasswordAction}
            input={{ userId }}
            version={linkVersion}
            submit="Make a link"
            secret={linkField(invited)}
          />
          <DangerDialog
            opener="Disable"
            title="Disable account"
            description={`This signs ${email} out everywhere. Their API tokens and approvals do not count while the account is disabled.`}
            action={setDisabledAction}
            input={{ userId, disabled: true }}
            version={version}
            submit="Disable account"
          />
        </>
      )}
    </>
  );
}

function PersonRow(person: RowProps): ReactNode {
  const { email, role, disabled, invited, forgeLogins, isMe } = person;
  return (
    <ListRow
      title={
        <>
          {email}
          {isMe && <Badge>You</Badge>}
          {disabled ? <Badge tone="red">Disabled</Badge> : invited && <Badge tone="amber">Invited</Badge>}
        </>
      }
      detail={
        <>
          <span className="capitalize">{role}</span>
          {forgeLogins.length > 0 && ` · @${forgeLogins.join(", @")}`}
        </>
      }
    >
      <PersonActions {...person} />
    </ListRow>
  );
}

export default async function PeoplePage(): Promise<ReactNode> {
  const grant = await authorizePage("server.people", {});
  return (
    <Section
      title="People"
      description="Only those you invite can sign in."
      actions={
        <SecretDialog
          opener="Invite"
          openerLook="primary"
          title="Invite someone"
          description={
            settings().smtp
              ? "They get a link by email, and you see it too."
              : "No mail server is set up, so you get a link to pass on."
          }
          action={invitePersonAction}
          submit="Make a link"
          secret={linkField(true)}
        >
          <Input name="email" type="email" label="Email" required autoComplete="off" />
          <RoleSelect initial="viewer" />
        </SecretDialog>
      }
    >
      <ul aria-label="People" className="divide-y">
        {(await listPeople(grant)).map((person) => (
          <PersonRow key={person.id} {...person} isMe={person.id === grant.actor.id} />
        ))}
      </ul>
    </Section>
  );
}
