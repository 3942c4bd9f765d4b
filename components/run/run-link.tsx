import Link from "next/link";
import type { ReactNode } from "react";
import type { RunLink } from "@/lib/server/runs/lineage";

export function LinkToRun({ run }: Readonly<{ run: RunLink }>): ReactNode {
  return (
    <Link href={`/runs/${run.id}`} prefetch={false} className="link">
      run {run.number}
    </Link>
  );
}
