import type { ReactNode } from "react";
import { RefreshAt } from "@/components/live/refresh-at";
import { Notice } from "@/components/ui/notice";
import type { Frozen } from "@/lib/server/freezes/in-force";

export function FrozenNotice({ frozen }: Readonly<{ frozen?: Frozen }>): ReactNode {
  return (
    frozen && (
      <Notice tone="blue">
        <b className="font-semibold">Frozen until {frozen.untilText}:</b> {frozen.reason}
        <RefreshAt moment={frozen.until} />
      </Notice>
    )
  );
}
