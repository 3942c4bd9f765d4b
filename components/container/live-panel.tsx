"use client";
import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { Healthcheck } from "@/lib/providers/docker/health/vitals";
import { LogView } from "./log-view";
import { UsageMeters } from "./usage-meters";
import { useLive } from "./use-live";

function LastCheck({ at, exitCode, failures, output }: Healthcheck): ReactNode {
  const outcome = exitCode === 0 ? "passed" : exitCode < 0 ? "did not finish" : `failed with code ${exitCode}`;
  return (
    <div role="group" aria-label="Healthcheck" className="grid grid-cols-1 gap-1.5 px-4 py-3 text-sm">
      <p>
        <span className="font-medium">Last healthcheck</span>{" "}
        <span className={exitCode ? "text-red" : undefined}>{outcome}</span>{" "}
        <span className="text-muted">
          <Time at={at} />
          {failures > 1 && ` · ${failures} failures in a row`}
        </span>
      </p>
      {output?.trim() && (
        <pre
          tabIndex={0}
          className="max-h-20 overflow-y-auto rounded bg-subtle px-2 py-1 font-mono text-xs whitespace-pre-wrap wrap-anywhere"
        >
          {output.trim()}
        </pre>
      )}
    </div>
  );
}

const Remark = ({ children }: Readonly<{ children: ReactNode }>): ReactNode => (
  <p className="px-4 py-3 text-sm wrap-anywhere text-muted">{children}</p>
);

type Props = Readonly<{
  workspace: string;
  address: string;
  /** The page says so already. */ stale: boolean;
  isRunning: boolean;
}>;

/** What only the host can tell. The page does not wait for it. */
export function LivePanel({ workspace, address, stale, isRunning }: Props): ReactNode {
  const [path, query] = [`/api/workspaces/${workspace}/container`, new URLSearchParams({ address })];
  const { reading, failure } = useLive(`${path}?${query}`);
  const { healthcheck, log } = reading ?? {};
  return (
    <>
      {failure && !stale && (
        <div className="px-4 py-3">
          <Notice tone="amber">
            {failure} {reading && "What follows is from before that."}
          </Notice>
        </div>
      )}
      {/* A check that passed before a crash would read as good news. */}
      {healthcheck && (isRunning || healthcheck.exitCode !== 0) && <LastCheck {...healthcheck} />}
      {(reading || !failure) && <UsageMeters reading={reading} />}
      {!reading && !failure && <Remark>Asking the host…</Remark>}
      {reading && !log && <Remark>Approvers can read its log, and what its healthcheck prints.</Remark>}
      {log && "failure" in log && <Remark>The log cannot be shown. {log.failure}</Remark>}
      {log && "found" in log && (
        <div>
          <LogView log={log.found} fileUrl={`${path}/log?${query}`} />
        </div>
      )}
    </>
  );
}
