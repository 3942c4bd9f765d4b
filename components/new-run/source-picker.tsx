"use client";
import clsx from "clsx";
import { type FileWithPath, fromEvent } from "file-selector";
import { LoaderCircle, Upload } from "lucide-react";
import { type ChangeEvent, type DragEvent, type ReactNode, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Example } from "@/lib/server/uploads/examples";
import type { Choice } from "./send-files";

type Props = Readonly<{ examples: readonly Example[]; busy: boolean; onChoose(choice: Choice): void; onPaste(): void }>;

export function SourcePicker({ examples, busy, onChoose, onPaste }: Props): ReactNode {
  const [hovered, setHovered] = useState(false);
  const disabled = !useHydrated() || busy;
  const filesInput = useRef<HTMLInputElement>(null);
  const folderInput = useRef<HTMLInputElement>(null);

  const take = async (event: DragEvent | ChangeEvent<HTMLInputElement>): Promise<void> => {
    event.preventDefault();
    setHovered(false);
    const { target } = event;
    const files = (await fromEvent(event)) as FileWithPath[];
    // Otherwise choosing the same file again, once it is mended, would do nothing.
    if (target instanceof HTMLInputElement) target.value = "";
    if (files.length > 0)
      onChoose({ files: files.map((file) => ({ path: file.relativePath.replace(/^\.?\//, ""), content: file })) });
  };
  const hover = (event: DragEvent): void => {
    event.preventDefault();
    setHovered(true);
  };

  return (
    <div className="grid grid-cols-1 gap-4">
      <div
        onDrop={take}
        onDragOver={hover}
        onDragLeave={() => setHovered(false)}
        className={clsx(
          "grid justify-items-center gap-1 rounded-lg border-2 border-dashed px-4 py-9 text-center",
          hovered ? "border-accent bg-accent/6" : "bg-surface",
        )}
      >
        {busy ? (
          <LoaderCircle className="size-6! animate-spin text-muted" />
        ) : (
          <Upload className="size-6! text-muted" />
        )}
        <p className="mt-1 font-semibold">{busy ? "Uploading…" : "Drop a Terraform configuration here"}</p>
        <p className="text-sm text-muted">Files, a folder, a .zip or a .tar.gz, up to 100 MB and 5,000 files.</p>
        <div className="mt-3 flex flex-wrap justify-center gap-2">
          <Button disabled={busy} onClick={() => filesInput.current?.click()}>
            Choose files
          </Button>
          <Button disabled={busy} onClick={() => folderInput.current?.click()}>
            Choose a folder
          </Button>
          <Button disabled={busy} onClick={onPaste}>
            Paste text
          </Button>
        </div>
        <input
          ref={filesInput}
          type="file"
          multiple
          hidden
          aria-label="Files to upload"
          disabled={disabled}
          onChange={take}
        />
        <input
          ref={folderInput}
          type="file"
          hidden
          aria-label="Folder to upload"
          disabled={disabled}
          onChange={take}
          {...{ webkitdirectory: "" }}
        />
      </div>
      <div>
        <h2 className="mb-2 text-sm font-medium text-muted">Or start from an example</h2>
        <div className="grid gap-3 sm:grid-cols-2 lg:grid-cols-4">
          {examples.map(({ name, title, description }) => (
            <button
              key={name}
              type="button"
              disabled={disabled}
              onClick={() => onChoose({ example: name })}
              className="card grid content-start gap-1 p-3.5 text-left hover:border-accent"
            >
              <span className="font-semibold">{title}</span>
              <span className="text-sm text-muted">{description}</span>
            </button>
          ))}
        </div>
      </div>
    </div>
  );
}
