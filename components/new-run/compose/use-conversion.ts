import { useEffect, useEffectEvent, useState } from "react";
import { convertComposeAction } from "@/app/actions/drafts";
import { dataOf, useTask } from "@/components/hooks/use-task";
import type { DraftFiles } from "@/components/new-run/use-draft-files";
import type { ComposeChoices, ComposeReport } from "@/lib/jobs/compose";
import type { UploadView } from "@/lib/server/uploads/uploads";

export type ConversionState = Readonly<{
  /** The editor has the Compose files themselves. */
  isPending: boolean;
  busy: boolean;
  report?: ComposeReport;
  /** The upload that it made. */
  uploadId?: string;
  /** Why there was no answer. */
  failure?: string;
  convert(choices: ComposeChoices): void;
}>;

/** `generation` is that of the files which it stands for. */
type Made = Readonly<{ source: UploadView; report: ComposeReport; uploadId?: string; generation: number }>;

/** Converts Compose files as soon as they are uploaded, and again on request. Undefined for any other files. */
export function useConversion(workspace: string, files: DraftFiles): ConversionState | undefined {
  const task = useTask({ refresh: false });
  const [last, setLast] = useState<Made>();
  const made = last?.generation === files.generation ? last : undefined;
  // The server keeps no other upload that lacks a configuration.
  const isPending = files.upload?.roots.length === 0;

  const convert = (choices: ComposeChoices): void =>
    task.run(async () => {
      const source = isPending ? await files.save() : made!.source;
      if (source.roots.length > 0) return files.replace(source);
      const request = { workspace, uploadId: source.id, name: choices.name, files: choices.files };
      const { report, upload } = await dataOf(convertComposeAction(request));
      // After an error the editor shows the Compose files, for mending.
      const shown = upload ?? (isPending ? undefined : source);
      if (shown) files.replace(shown);
      setLast({ source, report, uploadId: upload?.id, generation: files.generation + (shown ? 1 : 0) });
    });

  const start = useEffectEvent(() => isPending && !made && convert({}));
  useEffect(() => void start(), [files.generation, isPending]);

  return isPending || made
    ? { isPending, busy: task.busy, report: made?.report, uploadId: made?.uploadId, failure: task.error, convert }
    : undefined;
}
