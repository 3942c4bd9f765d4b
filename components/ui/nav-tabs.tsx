"use client";
import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useTabInView } from "@/components/hooks/use-tab-in-view";

/** `also` lists the path prefixes that belong to a tab, besides its own address. */
export type NavTab = Readonly<{ href: string; label: ReactNode; also?: readonly string[] }>;

export function NavTabs({
  label,
  tabs,
  className,
}: Readonly<{ label: string; tabs: readonly (NavTab | false)[]; className?: string }>): ReactNode {
  const path = usePathname();
  const row = useTabInView(path);
  return (
    <nav ref={row} aria-label={label} className={clsx("flex min-w-0 overflow-x-auto pb-px", className)}>
      {tabs.map(
        (tab) =>
          tab && (
            <Link
              key={tab.href}
              href={tab.href}
              className="tab"
              aria-current={
                path === tab.href || tab.also?.some((prefix) => path.startsWith(prefix)) ? "page" : undefined
              }
            >
              {tab.label}
            </Link>
          ),
      )}
    </nav>
  );
}
