import { Ban, CircleCheck, CircleDot, CircleX, Equal, Eye, History, LoaderCircle, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { RunStatus } from "@/lib/server/database/generated/enums";
import type { WaitsFor } from "@/lib/server/gate/gate";
import type { RunListing, Undoing } from "@/lib/server/runs/listing";
import { nameState } from "@/lib/server/runs/state-names";

const spinner = <LoaderCircle className="animate-spin" />;

const STATUS_LOOKS: Record<RunStatus, Readonly<{ tone: Tone; icon: ReactNode }>> = {
  queued: { tone: "grey", icon: spinner },
  planning: { tone: "blue", icon: spinner },
  planned: { tone: "amber", icon: <CircleDot /> },
  unchanged: { tone: "grey", icon: <Equal /> },
  previewed: { tone: "blue", icon: <Eye /> },
  failed: { tone: "red", icon: <CircleX /> },
  discarded: { tone: "grey", icon: <Ban /> },
  stale: { tone: "grey", icon: <History /> },
  applying: { tone: "blue", icon: spinner },
  applied: { tone: "green", icon: <CircleCheck /> },
  stopping: { tone: "amber", icon: spinner },
  canceled: { tone: "grey", icon: <Ban /> },
  approved: { tone: "green", icon: <CircleCheck /> },
};

type Props = Readonly<{ run: Pick<RunListing, "status" | "approvedBy"> & Undoing; waitsFor?: WaitsFor }>;

export function StatusBadge({ run, waitsFor }: Props): ReactNode {
  const alarm = run.undone ? <Undo2 /> : waitsFor === "exception" && <Ban />;
  const { tone, icon } = alarm ? { tone: "red" as const, icon: alarm } : STATUS_LOOKS[run.status];
  return (
    <Badge tone={tone}>
      {icon}
      {nameState(run, waitsFor).label}
    </Badge>
  );
}
