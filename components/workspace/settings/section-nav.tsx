"use client";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";

type Props = Readonly<{ sections: readonly Readonly<{ href: string; label: string }>[] }>;

/** A column beside the section. On a phone it wraps above it, so that none is out of sight. */
export function SectionNav({ sections }: Props): ReactNode {
  const path = usePathname();
  return (
    <nav aria-label="Workspace settings" className="flex flex-wrap gap-1 md:flex-col">
      {sections.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          aria-current={path === href ? "page" : undefined}
          className="rounded-md px-2.5 py-1.5 text-sm font-medium text-muted hover:text-ink aria-[current=page]:bg-accent/10 aria-[current=page]:text-accent"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
