"use client";
import { type ReactNode, useEffect, useRef } from "react";
import useSWR from "swr";
import { fetchJson } from "@/components/hooks/use-json";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import type { Live } from "@/lib/jobs/questions";
import type { LiveContainer as Container } from "@/lib/providers/docker/container/live";

const REFRESH_MS = 30_000;

const TONES: Readonly<Record<string, Tone>> = {
  running: "green",
  healthy: "green",
  unhealthy: "red",
  dead: "red",
  exited: "grey",
  created: "grey",
};

function Log({ text }: Readonly<{ text: string }>): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  useEffect(() => void box.current?.scrollTo({ top: box.current.scrollHeight }), [text]);
  return (
    <pre
      ref={box}
      role="log"
      aria-label="Recent log"
      tabIndex={0}
      className="max-h-64 overflow-auto rounded border bg-canvas p-2 font-mono text-xs whitespace-pre-wrap wrap-anywhere"
    >
      {text.replace(/\x1b\[[\d;?]*[A-Za-z]/g, "") || (
        <span className="font-sans text-muted">It has logged nothing.</span>
      )}
    </pre>
  );
}

function Status({ status, since, exitCode, restarts, health, ports, log }: Container): ReactNode {
  return (
    <>
      <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-sm">
        <Badge tone={exitCode ? "red" : (TONES[status] ?? "amber")}>
          {status}
          {exitCode !== undefined && ` with code ${exitCode}`}
        </Badge>
        {health && <Badge tone={TONES[health] ?? "amber"}>{health}</Badge>}
        <span className="text-muted">
          since <Time at={since} />
          {restarts > 0 && ` · ${plural(restarts, "restart")}`}
        </span>
        {ports.map((port) => (
          <span key={port} className="font-mono text-xs">
            {port}
          </span>
        ))}
      </p>
      {log !== undefined && <Log text={log} />}
    </>
  );
}

function Answer({ live }: Readonly<{ live: Live }>): ReactNode {
  if ("failure" in live) return <Notice tone="amber">{live.failure}</Notice>;
  return live.found ? (
    <Status {...live.found} />
  ) : (
    <Notice tone="amber">The host no longer has this container. Check for drift to put it back.</Notice>
  );
}

export function LiveContainer({ workspace, address }: Readonly<{ workspace: string; address: string }>): ReactNode {
  const url = `/api/workspaces/${workspace}/container?${new URLSearchParams({ address })}`;
  const { data, error, isValidating, mutate } = useSWR<Live, Error>(url, fetchJson, { refreshInterval: REFRESH_MS });
  const live = error ? { failure: `${error.message} Check that a worker is running.` } : data;
  return (
    <Section
      title="On the host now"
      actions={
        <Button busy={isValidating} onClick={() => mutate()}>
          Refresh
        </Button>
      }
    >
      <div className="grid grid-cols-1 gap-3 p-4">
        {live ? <Answer live={live} /> : <p className="text-sm text-muted">Asking the host…</p>}
      </div>
    </Section>
  );
}
