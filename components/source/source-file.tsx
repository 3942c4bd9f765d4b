"use client";
import dynamic from "next/dynamic";
import { type ReactNode, useEffect, useState } from "react";
import { readSourceAction } from "@/app/actions/drafts";
import { dataOf } from "@/components/hooks/use-task";
import type { Line } from "@/components/review/use-place";
import { EmptyState } from "@/components/ui/empty-state";
import type { Source } from "@/lib/secrets/source/masking";

const Editor = dynamic(() => import("./editor"), { ssr: false });

type Props = Readonly<{
  workspace: string;
  /** Without one, the file is empty. */
  uploadId?: string;
  /** The upload to compare it with, or none if the file is new. */
  earlier?: Readonly<{ uploadId?: string }>;
  path: string;
  mark?: Line;
}>;

function useSource(workspace: string, uploadId: string | undefined, path: string): Source | undefined {
  const [source, setSource] = useState<Source | undefined>(uploadId ? undefined : { text: "" });
  useEffect(() => {
    if (source || !uploadId) return;
    dataOf(readSourceAction({ workspace, uploadId, path })).then(setSource, ({ message }: Error) =>
      setSource({ withheld: message }),
    );
  }, [source, workspace, uploadId, path]);
  return source;
}

/** One file of an upload, fetched when it is first shown. Give it a `key`, so that another file starts afresh. */
export function SourceFile({ workspace, uploadId, earlier, path, mark }: Props): ReactNode {
  const source = useSource(workspace, uploadId, path);
  const original = useSource(workspace, earlier?.uploadId, path);
  if (!source || !original) return <p className="p-4 text-muted">Loading…</p>;
  if ("withheld" in source) return <EmptyState title={path}>{source.withheld}</EmptyState>;
  if ("withheld" in original)
    return <EmptyState title={`${path} cannot be compared`}>As last applied: {original.withheld}</EmptyState>;
  return <Editor {...{ path, mark }} text={source.text} original={earlier && original.text} />;
}
