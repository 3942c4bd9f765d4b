"use client";
import type { ReactNode } from "react";
import { singleSignOnAction } from "@/app/actions/account";
import { ActionButton } from "@/components/ui/action-button";

export function SingleSignOn({ next, isOnlyWay }: Readonly<{ next?: string; isOnlyWay: boolean }>): ReactNode {
  return (
    <>
      <ActionButton action={singleSignOnAction} input={{ next }} onDone={(url) => location.assign(url)}>
        Use single sign-on
      </ActionButton>
      {!isOnlyWay && (
        <p className="flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
          or
        </p>
      )}
    </>
  );
}
