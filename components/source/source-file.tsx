"use client";
import dynamic from "next/dynamic";
import { type ReactNode, useEffect, useState } from "react";
import { readSourceAction } from "@/app/actions/drafts";
import { dataOf } from "@/components/hooks/use-task";
import type { Line } from "@/components/review/use-place";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { isVariableFile } from "@/lib/config/load/file-kinds";
import type { Source } from "@/lib/secrets/source/masking";

const Editor = dynamic(() => import("./editor"), { ssr: false });

type Props = Readonly<{
  workspace: string;
  /** Without one, the file is empty. */
  uploadId?: string;
  /** The upload to compare it with, or none if the file is new. */
  earlier?: Readonly<{ uploadId?: string }>;
  path: string;
  /** Text that stands in for the stored file's. */
  edited?: string;
  mark?: Line;
  onChange?(text: string): void;
}>;

function useSource(workspace: string, uploadId: string | undefined, path: string, given?: string): Source | undefined {
  const [source, setSource] = useState<Source | undefined>(
    given !== undefined || !uploadId ? { text: given ?? "" } : undefined,
  );
  useEffect(() => {
    if (source || !uploadId) return;
    dataOf(readSourceAction({ workspace, uploadId, path })).then(setSource, ({ message }: Error) =>
      setSource({ withheld: message }),
    );
  }, [source, workspace, uploadId, path]);
  return source;
}

/** One file of an upload, fetched when it is first shown. Give it a `key`, so that another file starts afresh. */
export function SourceFile({ workspace, uploadId, earlier, path, edited, mark, onChange }: Props): ReactNode {
  const source = useSource(workspace, uploadId, path, edited);
  const original = useSource(workspace, earlier?.uploadId, path);
  const [isReplaced, setIsReplaced] = useState(false);
  if (isReplaced) return <Editor {...{ path, onChange }} text="" />;
  if (!source || !original) return <p className="p-4 text-muted">Loading…</p>;
  if ("withheld" in source)
    return (
      <EmptyState
        title={path}
        action={onChange && isVariableFile(path) && <Button onClick={() => setIsReplaced(true)}>Write it anew</Button>}
      >
        {source.withheld}
      </EmptyState>
    );
  if ("withheld" in original)
    return <EmptyState title={`${path} cannot be compared`}>As last applied: {original.withheld}</EmptyState>;
  return <Editor {...{ path, mark, onChange }} text={source.text} original={earlier && original.text} />;
}
