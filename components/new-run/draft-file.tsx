"use client";
import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import useSWRImmutable from "swr/immutable";
import { readDraftSourceAction, showBrokenFileAction } from "@/app/actions/drafts";
import { dataOf, useTask } from "@/components/hooks/use-task";
import type { Surroundings } from "@/components/source/assisted-editor";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Checkbox } from "@/components/ui/fields";
import { isVariableFile } from "@/lib/config/load/file-kinds";
import type { Location } from "@/lib/review/location";
import type { DraftSource } from "@/lib/server/drafts/mending";
import type { DraftFiles } from "./use-draft-files";

const AssistedEditor = dynamic(() => import("@/components/source/assisted-editor"), { ssr: false });

type Props = Readonly<{
  workspace: string;
  files: DraftFiles;
  path: string;
  /** The applied upload, if that has another text for this file. */
  appliedId?: string;
  mark?: Location;
  surroundings?: Surroundings;
}>;

/** It is asked for again until it comes. */
const useSource = (
  workspace: string,
  uploadId: string | undefined,
  path: string,
): { data?: DraftSource; error?: Error } =>
  useSWRImmutable<DraftSource, Error>(uploadId && ["draft source", uploadId, path], () =>
    dataOf(readDraftSourceAction({ workspace, uploadId: uploadId!, path })),
  );

const textOf = (source?: DraftSource): string | undefined =>
  source && "text" in source ? source.text.replace(/\r\n?/g, "\n") : undefined;

/** One file of a draft. Give it a `key`, so that another file starts afresh. */
export function DraftFile({ workspace, files, path, appliedId, mark, surroundings }: Props): ReactNode {
  const { upload, edits, edit } = files;
  const uploadId = upload?.paths.includes(path) ? upload.id : undefined;
  const { data: source, error } = useSource(workspace, uploadId, path);
  const [compares, setCompares] = useState(false);
  const applied = textOf(useSource(workspace, compares ? appliedId : undefined, path).data);
  // Once the edits are stored, a variable file is withheld again. The editor that is open stays so.
  const [typed, setTyped] = useState(edits.get(path) ?? undefined);
  const task = useTask({ refresh: false, onError: toast.error });
  const text = typed ?? textOf(source);
  function change(changed: string): void {
    setTyped(changed);
    edit(path, changed === textOf(source) ? undefined : changed);
  }

  if (text !== undefined) {
    const tools = appliedId && !isVariableFile(path) && (
      <Checkbox label="Compare with applied" checked={compares} onValue={setCompares} />
    );
    return (
      <AssistedEditor
        key={String(applied === undefined)}
        {...{ path, text, mark, surroundings, tools }}
        original={applied}
        onChange={change}
      />
    );
  }
  if (!source || !("withheld" in source)) return <p className="p-4 text-muted">{error?.message ?? "Loading…"}</p>;

  const show = (): void =>
    task.run(async () => change(await dataOf(showBrokenFileAction({ workspace, uploadId: uploadId!, path }))));
  const choices = (
    <div className="flex flex-wrap justify-center gap-2">
      {source.mayMend && (
        <Button look="primary" busy={task.busy} onClick={show}>
          Show it, to mend it
        </Button>
      )}
      <Button onClick={() => setTyped("")}>Write it anew</Button>
    </div>
  );
  return (
    <EmptyState title={path} action={isVariableFile(path) && choices}>
      {source.mayMend
        ? "This file cannot be read. It may hold secrets, so only you, who uploaded it, can open it."
        : source.withheld}
    </EmptyState>
  );
}
