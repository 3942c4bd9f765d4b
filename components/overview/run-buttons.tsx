"use client";
import { Ellipsis } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink, Link } from "@/components/ui/link";
import { Menu, MenuItem } from "@/components/ui/menu";

export function RunButtons({ workspace, mayDestroy }: Readonly<{ workspace: string; mayDestroy: boolean }>): ReactNode {
  const href = `/workspaces/${workspace}/new`;
  // On that page, the main button is Plan.
  const isThere = usePathname() === href;
  return (
    <>
      <ButtonLink href={href} look={isThere ? "plain" : "primary"} aria-current={isThere ? "page" : undefined}>
        New run
      </ButtonLink>
      {mayDestroy && (
        <Menu label="More actions" icon={<Ellipsis />}>
          <MenuItem asChild>
            <Link href={`${href}?destroy`}>
              <span className="text-red">Destroy…</span>
            </Link>
          </MenuItem>
        </Menu>
      )}
    </>
  );
}
