import { Ban, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";

export function LevelBadge({ blocks, children }: Readonly<{ blocks: boolean; children?: ReactNode }>): ReactNode {
  return (
    <Badge tone={blocks ? "red" : "amber"}>
      {blocks ? <Ban /> : <TriangleAlert />}
      {children ?? (blocks ? "Blocks" : "Warns")}
    </Badge>
  );
}
