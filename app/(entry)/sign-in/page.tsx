import type { Metadata } from "next";
import type { ReactNode } from "react";
import { signInAction } from "@/app/actions/account";
import { ownPath, type SearchParams, textParams } from "@/app/params";
import { SingleSignOn } from "@/components/account/single-sign-on";
import { ActionForm } from "@/components/ui/action-form";
import { Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { hasAdmin } from "@/lib/server/accounts/password-links";
import { settings } from "@/lib/server/settings";

export const metadata: Metadata = { title: "Sign in" };

const UNVERIFIED =
  "Your provider has not verified your email. Verify it there, or ask an admin to have Plandock trust its emails.";
const SINGLE_SIGN_ON_PROBLEMS = new Map([
  ["signup_disabled", "That email has no account here. Ask an admin to invite you."],
  ["email_unverified", UNVERIFIED],
  ["account_not_linked", UNVERIFIED],
  ["email_not_found", "Your provider gave no email for you. Add one to your account there."],
  ["in_no_group", "You are in none of the groups that may use Plandock. Ask an admin."],
  ["groups_unknown", "Your provider did not say which groups you are in. Try again, or ask an admin."],
  ["account_disabled", "This account is disabled. Ask an admin."],
  ["access_denied", "Single sign-on was canceled, or your provider refused it."],
]);
const OTHER_PROBLEM =
  "Single sign-on did not finish. Try again; if it keeps failing, an admin can find why in the server's log.";

export default async function SignInPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const { next, error } = await textParams(searchParams);
  return (
    <>
      <h1 className="text-lg font-semibold">Welcome back</h1>
      {!(await hasAdmin()) && (
        <Notice>There is no admin yet. Open the link that the server printed when it started.</Notice>
      )}
      {error && <Notice tone="red">{SINGLE_SIGN_ON_PROBLEMS.get(error) ?? OTHER_PROBLEM}</Notice>}
      {settings().oidc && <SingleSignOn next={next} isOnlyWay={!settings().allowsPasswords} />}
      {settings().allowsPasswords && (
        <ActionForm action={signInAction} submit="Sign in" goTo={ownPath(next)}>
          <Input name="email" type="email" label="Email" autoComplete="username" required autoFocus />
          <Input name="password" type="password" label="Password" autoComplete="current-password" required />
        </ActionForm>
      )}
    </>
  );
}
