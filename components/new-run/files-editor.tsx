"use client";
import clsx from "clsx";
import { Plus, Trash2 } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import { firstFile } from "@/components/source/first-file";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { Modal } from "@/components/ui/form-dialog";
import type { Location } from "@/lib/review/location";
import type { FileChange } from "@/lib/server/uploads/manifest";
import { DraftFile } from "./draft-file";
import type { DraftFiles } from "./use-draft-files";
import { useSurroundings } from "./use-surroundings";

type Props = Readonly<{
  workspace: string;
  files: DraftFiles;
  root?: string;
  /** How the files differ from those of that applied upload. */
  applied?: Readonly<{ uploadId: string; changes: ReadonlyMap<string, FileChange> }>;
  first?: string;
  mark?: Location;
}>;

/** Opens the marked file, until the user picks another. */
export function FilesEditor({ workspace, files, root, applied, first, mark }: Props): ReactNode {
  const surroundings = useSurroundings(workspace, files, root);
  const [picked, setPicked] = useState<{ path: string; despite?: Location }>();
  const wanted = picked && (!mark || picked.despite === mark) ? picked.path : (mark?.file ?? first);
  const path = wanted && files.paths.includes(wanted) ? wanted : firstFile(files.paths);
  const open = (path: string): void => setPicked({ path, despite: mark });

  const noteOn = (path: string): string | undefined => (files.edits.has(path) ? "edited" : applied?.changes.get(path));
  const remove = (path: string): void => {
    if (!files.edits.get(path) || confirm(`Remove ${path}, with what you typed in it?`)) files.edit(path, null);
  };
  const removed = [...files.edits.keys()].filter((path) => files.edits.get(path) === null);

  const addFile = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const name = String(new FormData(event.currentTarget).get("path"))
      .trim()
      .replace(/^\.?\//, "");
    if (!files.paths.includes(name)) files.edit(name, "");
    open(name);
  };

  return (
    <div className="flex h-[34rem] max-sm:flex-col lg:h-[clamp(20rem,100dvh-31rem,48rem)]">
      <div className="flex shrink-0 flex-col max-sm:max-h-36 max-sm:border-b sm:w-48 sm:border-r">
        <ul aria-label="Files" className="min-h-0 flex-1 overflow-y-auto p-1.5">
          {files.paths.map((each) => (
            <li key={each} className={clsx("flex items-center rounded", each === path && "bg-subtle font-semibold")}>
              <button
                type="button"
                aria-current={each === path}
                onClick={() => open(each)}
                className="min-w-0 flex-1 px-2 py-1 text-left font-mono text-xs wrap-anywhere"
              >
                <span className="block truncate font-normal text-muted">
                  {each.slice(0, each.lastIndexOf("/") + 1)}
                </span>
                {each.slice(each.lastIndexOf("/") + 1)}
                {noteOn(each) && <span className="font-sans font-normal text-muted"> {noteOn(each)}</span>}
              </button>
              {each === path && files.paths.length > 1 && (
                <button
                  type="button"
                  aria-label={`Remove ${each}`}
                  onClick={() => remove(each)}
                  className="p-1.5 text-muted hover:text-red"
                >
                  <Trash2 className="size-3.5!" />
                </button>
              )}
            </li>
          ))}
          {removed.map((each) => (
            <li key={each} className="flex items-center gap-1 px-2 py-1 text-xs">
              <s className="min-w-0 flex-1 font-mono wrap-anywhere text-muted">{each}</s>
              <button
                type="button"
                aria-label={`Put back ${each}`}
                onClick={() => files.edit(each, undefined)}
                className="link"
              >
                Put back
              </button>
            </li>
          ))}
        </ul>
        <Modal
          title="Add a file"
          description="A path with slashes puts it in a folder."
          openerLook="quiet"
          opener={
            <>
              <Plus /> Add a file
            </>
          }
        >
          {(close) => (
            <form
              className="grid gap-4"
              onSubmit={(event) => {
                addFile(event);
                close();
              }}
            >
              <Input name="path" label="Path" placeholder="outputs.tf" required pattern=".*[^\/\s]\s*" code />
              <Button type="submit" look="primary" className="justify-self-end">
                Add
              </Button>
            </form>
          )}
        </Modal>
      </div>
      <div className="flex min-h-0 min-w-0 flex-1 flex-col">
        <DraftFile
          key={path}
          {...{ workspace, files, path, mark, surroundings }}
          appliedId={applied?.changes.get(path) === "changed" ? applied.uploadId : undefined}
        />
      </div>
    </div>
  );
}
