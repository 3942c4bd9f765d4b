import type { ReactNode } from "react";
import { LinkToRun } from "@/components/run/run-link";
import type { SnapshotView } from "@/lib/server/snapshots/snapshots";

export function SnapshotOrigin({
  snapshot: { run, reason, askedBy },
}: Readonly<{ snapshot: SnapshotView }>): ReactNode {
  if (!run) return `asked for by ${askedBy}`;
  if (reason === "undone")
    return (
      <>
        what <LinkToRun run={run} /> left before it was undone
      </>
    );
  return (
    <>
      before <LinkToRun run={run} /> {reason === "erased" ? "erased the volume" : "replaced its container"}
    </>
  );
}
