"use client";
import dynamic from "next/dynamic";
import { type ReactNode, useEffect, useState } from "react";
import { readSourceAction } from "@/app/actions/drafts";
import { dataOf } from "@/components/hooks/use-task";
import type { Line } from "@/components/review/use-place";
import { EmptyState } from "@/components/ui/empty-state";
import type { Source } from "@/lib/secrets/source/masking";

const Editor = dynamic(() => import("./editor"), { ssr: false });

/** `ofRun` is the run whose fetched modules the path may be in. */
type Props = Readonly<{ workspace: string; uploadId: string; ofRun?: string; path: string; mark?: Line }>;

/** One file of an upload, fetched when it is first shown. Give it a `key`, so that another file starts afresh. */
export function SourceFile({ workspace, uploadId, ofRun, path, mark }: Props): ReactNode {
  const [source, setSource] = useState<Source>();
  useEffect(() => {
    dataOf(readSourceAction({ workspace, uploadId, ofRun, path })).then(setSource, ({ message }: Error) =>
      setSource({ withheld: message }),
    );
  }, [workspace, uploadId, ofRun, path]);
  if (!source) return <p className="p-4 text-muted">Loading…</p>;
  if ("withheld" in source) return <EmptyState title={path}>{source.withheld}</EmptyState>;
  return <Editor {...{ path, mark }} text={source.text} />;
}
