import { CircleCheck, CircleDashed, CircleSlash, CircleX, Eye, LoaderCircle, TriangleAlert, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Elapsed } from "@/components/ui/time";
import type { Progress } from "./progress";

const LOOKS = {
  waiting: { tone: "grey", icon: <CircleDashed /> },
  running: { tone: "blue", icon: <LoaderCircle className="animate-spin" /> },
  done: { tone: "green", icon: <CircleCheck /> },
  failed: { tone: "red", icon: <CircleX /> },
  down: { tone: "red", icon: <TriangleAlert /> },
  watched: { tone: "blue", icon: <Eye /> },
  kept: { tone: "amber", icon: <TriangleAlert /> },
  undone: { tone: "grey", icon: <Undo2 /> },
  "not done": { tone: "grey", icon: <CircleSlash /> },
} as const;

export function ProgressLabel({
  progress: { state, label, from, until },
}: Readonly<{ progress: Progress }>): ReactNode {
  return (
    <Badge tone={LOOKS[state].tone}>
      {LOOKS[state].icon}
      {label ?? state} {from && <Elapsed from={from} until={until} />}
    </Badge>
  );
}
