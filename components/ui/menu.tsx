"use client";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";

export const iconButtonStyle =
  "grid size-7 shrink-0 place-items-center rounded-md text-muted hover:bg-subtle hover:text-ink";

export function Menu({
  label,
  icon,
  children,
}: Readonly<{ label: string; icon: ReactNode; children: ReactNode }>): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger aria-label={label} title={label} className={iconButtonStyle}>
        {icon}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} className="card z-30 p-1 shadow-lg">
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem(props: ComponentProps<typeof DropdownMenu.Item>): ReactNode {
  return (
    <DropdownMenu.Item
      {...props}
      className="block cursor-pointer rounded px-2.5 py-1.5 text-sm outline-none data-highlighted:bg-subtle"
    />
  );
}
