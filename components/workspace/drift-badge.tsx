import { TriangleAlert, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { DriftResult } from "@/lib/jobs/drift";

const LABELS = { drifted: "Drifted", unreachable: "Host unreachable", failed: "Drift check failed" };

export function DriftBadge({ status }: Readonly<{ status?: DriftResult["status"] }>): ReactNode {
  if (!status || status === "clean") return null;
  return (
    <Badge tone={status === "drifted" ? "amber" : "red"}>
      {status === "unreachable" ? <Unplug /> : <TriangleAlert />} {LABELS[status]}
    </Badge>
  );
}
