import { useState } from "react";
import type { DraftContent } from "@/lib/server/drafts/content";
import type { UploadView } from "@/lib/server/uploads/uploads";
import { sendFiles } from "./send-files";

export type DraftFiles = Readonly<{
  upload?: UploadView;
  paths: readonly string[];
  /** The text of each file that differs from the upload's, and null for one that was removed. */
  edits: ReadonlyMap<string, string | null>;
  /** Goes up when all the files are replaced. */
  generation: number;
  /** Undefined takes an edit back. */
  edit(path: string, text: string | null | undefined): void;
  /** With no upload, by one empty file to paste into. */
  replace(upload: UploadView | undefined): void;
  /** The upload that holds the edits too. */
  save(): Promise<UploadView>;
}>;

const BLANK: DraftFiles["edits"] = new Map([["main.tf", ""]]);

/** With `blank` and no files, it starts with one empty file to paste into. */
export function useDraftFiles(
  workspace: string,
  initial: UploadView | undefined,
  restored: DraftContent["edits"],
  blank: boolean,
): DraftFiles {
  const [{ upload, generation }, setStored] = useState({ upload: initial, generation: 0 });
  const [edits, setEdits] = useState(blank && !initial && restored.length === 0 ? BLANK : new Map(restored));
  return {
    upload,
    generation,
    edits,
    paths: [...new Set([...(upload?.paths ?? []), ...edits.keys()])].filter((path) => edits.get(path) !== null).sort(),
    edit: (path, text) =>
      setEdits((earlier) => {
        const next = new Map(earlier);
        if (text === undefined || (text === null && !upload?.paths.includes(path))) next.delete(path);
        else next.set(path, text);
        return next;
      }),
    replace(next) {
      setStored({ upload: next, generation: generation + 1 });
      setEdits(next ? new Map() : BLANK);
    },
    async save() {
      if (upload && edits.size === 0) return upload;
      const files = [...edits].flatMap(([path, text]) => (text === null ? [] : [{ path, content: new Blob([text]) }]));
      const removed = [...edits.keys()].filter((path) => edits.get(path) === null);
      const saved = await sendFiles(workspace, files, upload && { base: upload.id, removed });
      setStored({ upload: saved, generation });
      // Whatever was typed while that was under way is still an edit.
      setEdits((latest) => new Map([...latest].filter(([path, text]) => edits.get(path) !== text)));
      return saved;
    },
  };
}
