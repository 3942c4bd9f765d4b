import { Ban, CircleCheck, CircleDot, CircleX, Equal, Eye, History, LoaderCircle, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { RunStatus } from "@/lib/server/database/generated/enums";
import type { WaitsFor } from "@/lib/server/gate/gate";
import type { RunListing, Undoing } from "@/lib/server/runs/listing";

const spinner = <LoaderCircle className="animate-spin" />;

export const STATUS_LOOKS: Record<RunStatus, Readonly<{ label: string; tone: Tone; icon: ReactNode }>> = {
  queued: { label: "Queued", tone: "grey", icon: spinner },
  planning: { label: "Planning", tone: "blue", icon: spinner },
  planned: { label: "Planned", tone: "amber", icon: <CircleDot /> },
  unchanged: { label: "No changes", tone: "grey", icon: <Equal /> },
  previewed: { label: "Plan only", tone: "blue", icon: <Eye /> },
  failed: { label: "Failed", tone: "red", icon: <CircleX /> },
  discarded: { label: "Discarded", tone: "grey", icon: <Ban /> },
  stale: { label: "Stale", tone: "grey", icon: <History /> },
  applying: { label: "Applying", tone: "blue", icon: spinner },
  applied: { label: "Applied", tone: "green", icon: <CircleCheck /> },
  stopping: { label: "Stopping", tone: "amber", icon: spinner },
  canceled: { label: "Canceled", tone: "grey", icon: <Ban /> },
  approved: { label: "Approved", tone: "green", icon: <CircleCheck /> },
};

const WAITING_LABELS = { changes: "Changes requested", approval: "Waiting for approval", apply: "Ready to apply" };

type Props = Readonly<{ run: Pick<RunListing, "status" | "approvedBy"> & Undoing; waitsFor?: WaitsFor }>;

function labelOf({ run: { status, approvedBy }, waitsFor = "approval" }: Props): string {
  if (status === "planned") return WAITING_LABELS[waitsFor];
  // A run gets its approvers as its apply starts.
  return status === "failed" && approvedBy.length === 0 ? "Plan failed" : STATUS_LOOKS[status].label;
}

export function StatusBadge(props: Props): ReactNode {
  const { status, undone, partlyUndone } = props.run;
  const { label, tone, icon } = undone
    ? { label: partlyUndone ? "Partly undone" : "Undone", tone: "red" as const, icon: <Undo2 /> }
    : { ...STATUS_LOOKS[status], label: labelOf(props) };
  return (
    <Badge tone={tone}>
      {icon}
      {label}
    </Badge>
  );
}
