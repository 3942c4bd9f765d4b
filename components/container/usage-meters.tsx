import type { ReactNode } from "react";
import { plural } from "@/components/ui/plural";
import type { Limit } from "@/lib/providers/docker/health/vitals";
import type { Reading } from "./use-live";

const NEAR_LIMIT = 0.9;

/** Docker's `memory` counts in these, so a limit of 64 reads as 64. */
const memoryText = (bytes: number): string =>
  bytes >= 2 ** 30 ? `${+(bytes / 2 ** 30).toFixed(1)} GiB` : `${+(bytes / 2 ** 20).toFixed(1)} MiB`;

type Props = Readonly<{ label: string; used?: number; limit?: Limit; text: string; limitText(amount: number): string }>;

function Meter({ label, used, limit, text, limitText }: Props): ReactNode {
  const share = used !== undefined && limit?.amount ? Math.min(used / limit.amount, 1) : 0;
  const isNear = share >= NEAR_LIMIT;
  return (
    <div
      role="group"
      aria-label={label}
      data-tone={isNear ? "amber" : "grey"}
      className="grid content-between gap-1 text-sm"
    >
      <p>
        <span className="font-medium">{label}</span> <span className="tabular-nums">{text}</span>{" "}
        {used !== undefined && !!limit?.amount && (
          <span className="text-tone">
            of {!limit.isOwn && "the host’s "}
            {limitText(limit.amount)}
            {isNear && ", near the limit"}
          </span>
        )}
      </p>
      <div className="h-1.5 overflow-hidden rounded-full bg-subtle">
        <div className="h-full bg-tone" style={{ width: `${share * 100}%` }} />
      </div>
    </div>
  );
}

/** Without a reading it keeps its place, so that the log does not jump with each crash. */
export function UsageMeters({ reading }: Readonly<{ reading?: Reading }>): ReactNode {
  const { usage, processors } = reading ?? {};
  const bytes = usage?.memoryBytes ?? undefined;
  return (
    <div className="grid grid-cols-2 gap-x-6 px-4 py-3">
      <Meter
        label="Memory"
        used={bytes}
        limit={usage?.memoryLimit}
        text={bytes === undefined ? "–" : memoryText(bytes)}
        limitText={memoryText}
      />
      <Meter
        label="Processor"
        used={processors}
        limit={usage?.cpuLimit}
        text={processors?.toFixed(2) ?? "–"}
        limitText={(amount) => plural(+amount.toFixed(2), "core")}
      />
    </div>
  );
}
