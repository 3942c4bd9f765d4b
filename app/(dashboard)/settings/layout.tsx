import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { NavTabs } from "@/components/ui/nav-tabs";
import { Page } from "@/components/ui/page";

export default async function SettingsLayout({ children }: Readonly<{ children: ReactNode }>): Promise<ReactNode> {
  await authorizePage("server.settings", {});
  return (
    <Page title="Settings">
      <NavTabs
        label="Settings"
        className="-mt-2 border-b"
        tabs={[
          { href: "/settings", label: "People" },
          { href: "/settings/hosts", label: "Hosts" },
          { href: "/settings/policies", label: "Policies", also: ["/settings/policies/"] },
          { href: "/settings/freezes", label: "Freezes" },
          { href: "/settings/variables", label: "Variable sets" },
          { href: "/settings/plugins", label: "Plugins" },
          { href: "/settings/modules", label: "Modules" },
          { href: "/settings/notifications", label: "Notifications" },
          { href: "/settings/storage", label: "Storage" },
        ]}
      />
      {children}
    </Page>
  );
}
