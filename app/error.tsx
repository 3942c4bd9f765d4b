"use client";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

export default function ErrorPage(): ReactNode {
  return (
    <EmptyState title="This page could not be shown" action={<Button onClick={() => location.reload()}>Reload</Button>}>
      If reloading does not help, the server’s log has the details.
    </EmptyState>
  );
}
