import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { choosePasswordAction } from "@/app/actions/account";
import { type SearchParams, textParams } from "@/app/params";
import { SingleSignOn } from "@/components/account/single-sign-on";
import { ActionForm } from "@/components/ui/action-form";
import { Input } from "@/components/ui/fields";
import { findPasswordLink } from "@/lib/server/accounts/password-links";
import { settings } from "@/lib/server/settings";

export const metadata: Metadata = { title: "Welcome" };

export default async function WelcomePage({ searchParams }: SearchParams): Promise<ReactNode> {
  const { token = "" } = await textParams(searchParams);
  const link = await findPasswordLink(token);
  if (!link) {
    return (
      <>
        <h1 className="text-lg font-semibold">This link no longer works</h1>
        <p className="text-muted">
          It has been used, or has expired. Ask an admin for a new one, or{" "}
          <Link href="/sign-in" className="link">
            sign in
          </Link>
          .
        </p>
      </>
    );
  }
  return (
    <>
      <h1 className="text-lg font-semibold">{link.user ? "Welcome to Plandock" : "Make the first admin’s account"}</h1>
      {link.user && settings().oidc && <SingleSignOn isOnlyWay={!settings().allowsPasswords} />}
      {(!link.user || settings().allowsPasswords) && (
        <ActionForm action={choosePasswordAction} input={{ token }} submit="Continue" goTo="/">
          <Input
            name="email"
            type="email"
            label="Email"
            autoComplete="username"
            defaultValue={link.user?.email}
            readOnly={!!link.user}
            required
          />
          <Input
            name="password"
            type="password"
            label="Password"
            hint="Choose one of at least 8 characters."
            autoComplete="new-password"
            minLength={8}
            required
          />
        </ActionForm>
      )}
    </>
  );
}
