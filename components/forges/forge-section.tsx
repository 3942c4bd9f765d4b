"use client";
import type { ReactNode } from "react";
import { linkForgeAction, unlinkForgeAction } from "@/app/actions/git";
import { Checkbox, Input } from "@/components/ui/fields";
import { DangerDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import { SettingsForm } from "@/components/workspace/settings/settings-forms";
import type { ForgeSettings } from "@/lib/server/forges/links";
import { ForgeFailure } from "./forge-failure";

const NEEDS = {
  github: "It must read and write pull requests and commit statuses.",
  gitlab: "It needs the api scope, and the Maintainer role.",
  gitea: "It needs write:repository, write:issue and read:user, for an administrator of the repository.",
};

export function ForgeSection({
  workspace,
  current,
}: Readonly<{ workspace: string; current: ForgeSettings }>): ReactNode {
  const { version, forge, address, account, failure, isLimited, postsDetails } = current;
  if (!forge)
    return (
      <Section title="Pull requests">
        <p className="p-4 text-sm text-muted">To have each one planned, choose the forge above, and save.</p>
      </Section>
    );
  return (
    <Section
      title="Pull requests"
      description={
        account
          ? `Each push is planned, and ${account} posts the result. This holds for every workspace on the repository.`
          : "Optional. Each push gets a plan of what merging would do, a status and a comment."
      }
      actions={
        account && (
          <DangerDialog
            opener="Turn off"
            title="Stop planning pull requests"
            description="This holds for every workspace on the repository. The API token is forgotten. Runs, and what has been posted, stay."
            action={unlinkForgeAction}
            input={{ workspace }}
            version={version}
            submit="Stop planning them"
          />
        )
      }
    >
      {failure && (
        <div className="px-4 pt-4">
          <ForgeFailure failure={failure} />
        </div>
      )}
      {/* A new key empties the field that holds the token. */}
      <SettingsForm
        key={version}
        {...{ workspace, version }}
        action={linkForgeAction}
        submit={account ? "Test the token and save" : "Plan pull requests"}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          <Input
            name="address"
            label="Home page"
            hint="The forge’s own, such as https://github.com."
            defaultValue={address}
            required
            code
          />
          <Input
            name="apiToken"
            type="password"
            label="API token"
            hint={account ? "Leave it empty to keep the stored one." : NEEDS[forge]}
            required={!account}
            code
            autoComplete="new-password"
          />
        </div>
        {isLimited && (
          <Checkbox
            name="postsDetails"
            label="Show this workspace’s plans in comments"
            hint="It is limited to its members, but whoever can read the repository can read a comment. Otherwise it posts only a status and a link."
            defaultChecked={postsDetails}
          />
        )}
      </SettingsForm>
    </Section>
  );
}
