import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { SectionNav } from "@/components/workspace/settings/section-nav";

export default async function WorkspaceSettingsLayout({
  params,
  children,
}: Pick<WorkspaceParams, "params"> & Readonly<{ children: ReactNode }>): Promise<ReactNode> {
  const { workspace } = await authorizePage("workspace.settings", { workspace: (await params).name });
  const base = `/workspaces/${workspace.name}/settings`;
  return (
    <div className="grid grid-cols-1 items-start gap-x-6 gap-y-4 md:grid-cols-[11rem_minmax(0,48rem)]">
      <SectionNav
        sections={[
          { href: base, label: "General" },
          { href: `${base}/git`, label: "Git" },
          { href: `${base}/approvals`, label: "Approval rule" },
          { href: `${base}/access`, label: "Access" },
          { href: `${base}/outputs`, label: "Shared outputs" },
          { href: `${base}/watch`, label: "Watch and undo" },
          { href: `${base}/on-call`, label: "On call" },
          { href: `${base}/plugins`, label: "Plugins" },
        ]}
      />
      <div className="grid grid-cols-1 gap-4">{children}</div>
    </div>
  );
}
