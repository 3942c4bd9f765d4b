import Link from "next/link";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { signOutAction } from "@/app/actions/account";
import { Logo } from "@/app/logo";
import { waitingForReader } from "@/app/waiting";
import { WaitingBadge } from "@/components/live/waiting-badge";
import { SearchPalette } from "@/components/search/palette";
import { TroubleBanner } from "@/components/storage/trouble-banner";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { NavTabs } from "@/components/ui/nav-tabs";
import { allows } from "@/lib/server/access/permissions";
import { findTrouble, tryWriting } from "@/lib/server/database/condition";
import { countText } from "@/lib/server/gate/waiting";
import { changeVersion } from "@/lib/server/health/change-version";
import { hasHost } from "@/lib/server/hosts/hosts";
import { settings } from "@/lib/server/settings";
import { countUpdates, MOST_COUNTED } from "@/lib/server/updates/listing";

const NO_HOST =
  "There is no Docker host. A first plan that reads nothing from Docker works, but applying needs a host: an admin can add one under Settings.";

export default async function DashboardLayout({ children }: Readonly<{ children: ReactNode }>): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  // No page waits for a write. If this one fails in time, this page says so, and otherwise the next.
  void tryWriting();
  const version = await changeVersion(grant);
  const waiting = countText(await waitingForReader());
  const updates = await countUpdates(grant);
  const notice = settings().notice ?? ((await hasHost()) ? undefined : NO_HOST);
  const trouble = findTrouble();
  return (
    <div className="flex min-h-dvh flex-col">
      <header className="border-b bg-surface">
        {trouble && <TroubleBanner {...trouble} isAdmin={allows(grant.role, "server.settings")} />}
        {notice && <p className="border-b bg-amber/10 px-4 py-1.5 text-center text-xs">{notice}</p>}
        <div className="flex flex-wrap items-center gap-x-4 px-4">
          <Link href="/" className="py-2">
            <Logo />
          </Link>
          <NavTabs
            label="Main"
            className="-mb-px max-[72rem]:order-last max-[72rem]:-mx-2.5 max-[72rem]:w-full"
            tabs={[
              { href: "/", label: "Workspaces", also: ["/workspaces/", "/runs/"] },
              { href: "/projects", label: "Projects", also: ["/projects/"] },
              {
                href: "/approvals",
                label: (
                  <>
                    Approvals <WaitingBadge count={waiting} version={version} />
                  </>
                ),
              },
              {
                href: "/updates",
                label: (
                  <>Updates {updates > 0 && <Badge>{updates > MOST_COUNTED ? `${MOST_COUNTED}+` : updates}</Badge>}</>
                ),
              },
              { href: "/resources", label: "Resources" },
              { href: "/hosts", label: "Hosts" },
              { href: "/policies", label: "Policies", also: ["/policies/"] },
              allows(grant.role, "server.audit") && { href: "/audit", label: "Audit" },
              allows(grant.role, "server.settings") && { href: "/settings", label: "Settings", also: ["/settings/"] },
            ]}
          />
          <span className="flex min-w-0 flex-1 items-center justify-end gap-3 text-sm text-muted">
            <SearchPalette />
            <Link href="/account" title="Your account" className="truncate hover:text-ink hover:underline">
              {grant.actor.email}
            </Link>
          </span>
          <ActionButton look="quiet" action={signOutAction} input={{}} className="-mx-3">
            Sign out
          </ActionButton>
        </div>
      </header>
      <main className="flex flex-1 flex-col">{children}</main>
    </div>
  );
}
