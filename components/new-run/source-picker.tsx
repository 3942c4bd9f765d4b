"use client";
import clsx from "clsx";
import { LoaderCircle, Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { useHydrated } from "@/components/hooks/use-hydrated";
import { Button } from "@/components/ui/button";
import type { Example } from "@/lib/server/uploads/examples";
import { FileButton, filesOf } from "./file-button";
import { type Dropped, ExternalPlanForm } from "./external-plan-form";
import { type Choice, findPlan, type LocalFile } from "./send-files";

type Props = Readonly<{
  examples: readonly Example[];
  busy: boolean;
  /** Starts with the form for a plan made elsewhere. */
  external?: boolean;
  /** The name of the workspace to send an external plan to, once it exists. */
  workspace(): Promise<string>;
  onChoose(choice: Choice): void;
  onPaste(): void;
}>;

export function SourcePicker({ examples, busy, external, workspace, onChoose, onPaste }: Props): ReactNode {
  const [hovered, setHovered] = useState(false);
  const [dropped, setDropped] = useState<Dropped | undefined>(external ? { files: [] } : undefined);
  const disabled = !useHydrated() || busy;

  const planHere = (files: readonly LocalFile[]): void => {
    setDropped(undefined);
    if (files.length > 0) onChoose({ files });
  };
  const take = async (files: readonly LocalFile[]): Promise<void> => {
    setHovered(false);
    const plan = await findPlan(files);
    if (plan) setDropped({ plan, files: files.filter((file) => file !== plan) });
    else planHere(files);
  };
  const hover = (event: DragEvent): void => {
    event.preventDefault();
    setHovered(true);
  };

  if (dropped)
    return (
      <ExternalPlanForm {...{ dropped, workspace }} onPlanHere={planHere} onCancel={() => setDropped(undefined)} />
    );
  return (
    <div className="grid grid-cols-1 gap-4">
      <div
        onDrop={(event) => filesOf(event).then(take)}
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
        <p className="text-sm text-muted">
          Files, a folder, a .zip or a .tar.gz. Or a Compose project to convert, or the JSON of a plan made elsewhere.
        </p>
        <div className="mt-3 flex flex-wrap justify-center gap-2">
          <FileButton takes="files" label="Files to upload" disabled={busy} onChoose={take}>
            Choose files
          </FileButton>
          <FileButton takes="folder" label="Folder to upload" disabled={busy} onChoose={take}>
            Choose a folder
          </FileButton>
          <Button disabled={busy} onClick={onPaste}>
            Paste text
          </Button>
          <Button disabled={busy} onClick={() => setDropped({ files: [] })}>
            Import a plan
          </Button>
        </div>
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
