import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { RunLink } from "@/lib/server/runs/lineage";

export function LinkToRun({ run }: Readonly<{ run: RunLink }>): ReactNode {
  return (
    <Link href={`/runs/${run.id}`} className="link">
      run {run.number}
    </Link>
  );
}
