import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./badge";

const ICONS: Partial<Record<Tone, LucideIcon>> = { red: CircleAlert, amber: TriangleAlert, green: CircleCheck };

export function Notice({
  tone = "grey",
  action,
  children,
}: Readonly<{ tone?: Tone; action?: ReactNode; children: ReactNode }>): ReactNode {
  const Icon = ICONS[tone] ?? Info;
  return (
    <div
      role={tone === "red" ? "alert" : undefined}
      data-tone={tone}
      className="flex flex-wrap items-center gap-x-3 gap-y-1.5 rounded-md border border-tone/30 bg-tone/6 px-3 py-2 text-sm"
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2">
        <Icon className="mt-px text-tone" />
        <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
      </div>
      {action}
    </div>
  );
}
