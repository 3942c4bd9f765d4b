"use client";
import dynamic from "next/dynamic";
import { type ReactNode, useEffect, useState } from "react";
import { readSourceAction } from "@/app/actions/drafts";
import { EmptyState } from "@/components/ui/empty-state";
import { dataOf } from "@/components/ui/use-task";
import type { Location } from "@/lib/review/location";
import type { Source } from "@/lib/server/uploads/masking";

const Editor = dynamic(() => import("./editor"), { ssr: false });

type Props = Readonly<{
  workspace: string;
  uploadId?: string;
  path: string;
  /** Text that stands in for the stored file's. */
  edited?: string;
  mark?: Location;
  onChange?(text: string): void;
}>;

/** One file of an upload, fetched when it is first shown. Give it a `key`, so that another file starts afresh. */
export function SourceFile({ workspace, uploadId, path, edited, mark, onChange }: Props): ReactNode {
  const [source, setSource] = useState<Source | undefined>(edited === undefined ? undefined : { text: edited });
  useEffect(() => {
    if (source || !uploadId) return;
    dataOf(readSourceAction({ workspace, uploadId, path })).then(setSource, ({ message }: Error) =>
      setSource({ withheld: message }),
    );
  }, [source, workspace, uploadId, path]);

  if (!source) return <p className="p-4 text-muted">Loading…</p>;
  if ("withheld" in source) return <EmptyState title={path}>{source.withheld}</EmptyState>;
  return <Editor path={path} text={source.text} mark={mark} onChange={onChange} />;
}
