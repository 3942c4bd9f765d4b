import Link from "next/link";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/ui/empty-state";

export default function NotFound(): ReactNode {
  return (
    <EmptyState title="There is nothing here">
      Check the address, or go to{" "}
      <Link href="/" className="link">
        your workspaces
      </Link>
      .
    </EmptyState>
  );
}
