import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { ButtonLink } from "@/components/ui/link";
import { NavTabs } from "@/components/ui/nav-tabs";
import { Page } from "@/components/ui/page";
import { allows } from "@/lib/server/access/permissions";

export default async function PoliciesLayout({ children }: Readonly<{ children: ReactNode }>): Promise<ReactNode> {
  const { role } = await authorizePage("server.read", {});
  return (
    <Page
      title="Policies"
      actions={allows(role, "server.policies") && <ButtonLink href="/settings/policies">Edit rules</ButtonLink>}
    >
      <NavTabs
        label="Policies"
        className="-mt-2 border-b"
        tabs={[
          { href: "/policies", label: "Today" },
          { href: "/policies/exceptions", label: "Exceptions" },
        ]}
      />
      {children}
    </Page>
  );
}
