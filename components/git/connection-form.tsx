"use client";
import { type ReactNode, useState } from "react";
import { connectGitAction } from "@/app/actions/git";
import { Checkbox, Input, Select, Textarea } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { type FormProps, SettingsForm } from "@/components/workspace/settings/settings-forms";
import type { Saved } from "@/lib/server/editing";
import type { SshSteps } from "@/lib/server/git/connections";
import type { GitSettings } from "@/lib/server/git/status";
import { parseGitUrl } from "@/lib/server/git/url";
import { ForForge } from "./for-forge";

const FORGES = { github: "GitHub", gitlab: "GitLab", gitea: "Gitea or Forgejo", none: "None of these" };

function TokenFields({ stored }: Readonly<{ stored?: GitSettings }>): ReactNode {
  const shared = stored?.sharedWith ? ` It is shared with ${plural(stored.sharedWith, "other workspace")}.` : "";
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[2fr_1fr]">
        <Input
          name="token"
          type="password"
          label="Token"
          hint={
            stored?.hasToken
              ? `Leave it empty to keep the stored one.${shared}`
              : "Leave it empty if the repository is public, or if another workspace is connected to it."
          }
          code
          autoComplete="new-password"
        />
        <Input name="username" label="User name" hint="Few tokens need one." defaultValue={stored?.username} code />
      </div>
      {stored?.hasToken && <Checkbox name="forgetsToken" label="Forget the stored one, and sign in no more" />}
    </>
  );
}

function SshFields({ steps, stored }: Readonly<{ steps?: SshSteps; stored?: GitSettings }>): ReactNode {
  const publicKey = steps?.publicKey ?? stored?.publicKey;
  if (!publicKey) return <Notice>Plandock will make a deploy key, and show it here with the host’s key.</Notice>;
  return (
    <>
      <ForForge
        label="Deploy key"
        hint="Add it to the repository’s deploy keys. It needs only to read."
        text={publicKey}
      />
      {steps ? (
        <Notice tone={steps.hasChanged ? "red" : "amber"}>
          <p className="mb-2">
            {steps.hasChanged ? "The host’s key has changed, to" : "The host’s key is"}{" "}
            <code className="text-xs">{steps.fingerprint}</code>. Compare it with the fingerprint that the host’s owner
            publishes.
          </p>
          <Checkbox
            key={steps.fingerprint}
            name="trusted"
            value={steps.fingerprint}
            label="Trust this host key"
            required
          />
        </Notice>
      ) : (
        <p className="text-sm wrap-anywhere text-muted">
          The confirmed host key is <code className="text-xs">{stored?.fingerprint}</code>.
        </p>
      )}
    </>
  );
}

export function ConnectionForm({
  workspace,
  version,
  current,
}: FormProps & Readonly<{ current?: GitSettings }>): ReactNode {
  const [url, setUrl] = useState(current?.url ?? "");
  const [steps, setSteps] = useState<SshSteps>();
  const [saves, setSaves] = useState(0);
  const protocol = parseGitUrl(url.trim())?.protocol ?? "https";
  const stored = url.trim() === current?.url ? current : undefined;
  function onReply({ ssh }: Saved & Readonly<{ ssh?: SshSteps }>): string | undefined {
    setSteps(ssh);
    if (ssh) return undefined;
    // A new key empties the field that holds the token.
    setSaves(saves + 1);
    return current ? "Saved." : "Connected. The branch is being planned.";
  }
  return (
    <SettingsForm
      action={connectGitAction}
      {...{ workspace, version, onReply }}
      submit={current ? "Test and save" : "Connect"}
    >
      <Input
        name="url"
        label="Repository URL"
        hint="HTTPS or SSH. Plain HTTP only for a repository that needs no credential."
        placeholder="https://github.com/team/app.git"
        value={url}
        onValue={(text) => (setUrl(text), setSteps(undefined))}
        required
        code
      />
      {protocol === "https" && <TokenFields key={saves} stored={stored} />}
      {protocol === "ssh" && <SshFields steps={steps} stored={stored} />}
      <div className="grid gap-4 sm:grid-cols-2">
        <Input
          name="branch"
          label="Branch"
          hint="Empty for the repository’s default."
          defaultValue={current?.branch}
          code
        />
        <Input
          name="folder"
          label="Folder"
          hint="Where the root module is. Empty for the top."
          defaultValue={current?.folder === "." ? "" : current?.folder}
          code
        />
        <Textarea
          name="varFiles"
          label="Variable files"
          hint="Such as prod.tfvars: from the root module, one to a line."
          defaultValue={current?.varFiles.join("\n")}
          rows={1}
          code
        />
        <Textarea
          name="paths"
          label="Other paths"
          hint="What else it reads, such as a build context: from the top, one to a line. Local modules are found anyway."
          defaultValue={current?.paths.join("\n")}
          rows={1}
          code
        />
        <Select
          key={stored?.url}
          name="forge"
          label="Forge"
          hint="For links and pull requests. Choose it if you host it yourself."
          defaultValue={stored?.forge ?? ""}
          options={[["", "Automatic"], ...Object.entries(FORGES)]}
        />
      </div>
      <Checkbox
        name="allowsUploads"
        label="Let uploads and edits in the browser be applied too"
        hint="Otherwise they are plan-only. A revert, an undo and a repair of drift always work."
        defaultChecked={current?.allowsUploads}
      />
    </SettingsForm>
  );
}
