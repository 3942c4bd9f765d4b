import type { Metadata } from "next";
import type { ReactNode } from "react";
import { signInAction } from "@/app/actions/session";
import { type SearchParams, textParams } from "@/app/params";
import { ActionForm } from "@/components/ui/action-form";
import { Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { hasAdmin } from "@/lib/server/accounts/password-links";

export const metadata: Metadata = { title: "Sign in" };

/** Only a path of ours: browsers read `//host` and `/\host` as another site. */
const ownPath = (path = ""): string => (/^\/(?![/\\])[^\s]*$/.test(path) ? path : "/");

export default async function SignInPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const { next } = await textParams(searchParams);
  return (
    <>
      <h1 className="text-lg font-semibold">Welcome back</h1>
      {!(await hasAdmin()) && (
        <Notice>There is no admin yet. Open the link that the server printed when it started.</Notice>
      )}
      <ActionForm action={signInAction} submit="Sign in" goTo={ownPath(next)}>
        <Input name="email" type="email" label="Email" autoComplete="username" required autoFocus />
        <Input name="password" type="password" label="Password" autoComplete="current-password" required />
      </ActionForm>
    </>
  );
}
