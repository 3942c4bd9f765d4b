"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTask } from "@/components/hooks/use-task";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { FileButton } from "./file-button";
import { type LocalFile, sendPlan, sourceOf } from "./send-files";

export type Dropped = Readonly<{ plan?: LocalFile; files: readonly LocalFile[] }>;

type Props = Readonly<{
  dropped: Dropped;
  /** The workspace's name, once it exists. */
  workspace(): Promise<string>;
  onPlanHere(files: readonly LocalFile[]): void;
  onCancel(): void;
}>;

function Part({
  title,
  chosen,
  hint,
  children,
}: Readonly<{ title: string; chosen?: string; hint: ReactNode; children: ReactNode }>): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2 p-4">
      <div className="min-w-0 flex-1 basis-72">
        <h3 className="font-medium wrap-anywhere">
          {title} {chosen && <span className="ml-1 font-mono text-sm font-normal">{chosen}</span>}
        </h3>
        <p className="text-sm text-muted">{hint}</p>
      </div>
      <div className="flex flex-wrap gap-2">{children}</div>
    </div>
  );
}

/** Nothing is sent before Import is clicked, as a plan's JSON must not wait in a draft. */
export function ExternalPlanForm({ dropped, workspace, onPlanHere, onCancel }: Props): ReactNode {
  const router = useRouter();
  const task = useTask({ refresh: false });
  const [plan, setPlan] = useState(dropped.plan);
  const [chosen, setChosen] = useState(dropped.files);
  const [message, setMessage] = useState("");
  const files = sourceOf(chosen);
  const send = (plan: LocalFile): void =>
    task.run(async () => router.push(`/runs/${await sendPlan(await workspace(), { plan, files, message })}`));

  return (
    <section className="card max-w-3xl divide-y">
      <div className="p-4">
        <h2 className="font-semibold">Import a plan made elsewhere</h2>
        <p className="text-sm text-muted">
          For any provider. Plandock keeps only its masked changes, and never applies it.
        </p>
      </div>
      <Part
        title="Plan"
        chosen={plan?.path}
        hint={
          <>
            What <code className="font-mono text-xs">terraform show -json PLAN</code> prints, or OpenTofu’s, up to 50
            MB.
          </>
        }
      >
        <FileButton takes="file" label="Plan to import" disabled={task.busy} onChoose={([file]) => setPlan(file)}>
          Choose the plan
        </FileButton>
      </Part>
      <Part
        title="Configuration"
        chosen={files.length === 1 ? files[0].path : chosen.length > 0 ? plural(files.length, "file") : undefined}
        hint="Optional. It adds source lines and deeper causes. Only .tf files and templates are kept, without their secrets."
      >
        {files.length > 0 ? (
          <Button disabled={task.busy} onClick={() => setChosen([])}>
            Leave it out
          </Button>
        ) : (
          <>
            <FileButton takes="files" label="Configuration files" disabled={task.busy} onChoose={setChosen}>
              Choose files
            </FileButton>
            <FileButton takes="folder" label="Configuration folder" disabled={task.busy} onChoose={setChosen}>
              Choose a folder
            </FileButton>
          </>
        )}
      </Part>
      <div className="grid grid-cols-1 gap-3 p-4">
        <Input label="Message" placeholder="What is this change for?" value={message} onValue={setMessage} />
        {task.error && <Notice tone="red">{task.error}</Notice>}
        <div className="flex flex-wrap justify-end gap-2">
          {sourceOf(dropped.files).length > 0 && (
            <Button look="quiet" className="mr-auto" onClick={() => onPlanHere(dropped.files)}>
              Plan these files here instead
            </Button>
          )}
          <div className="flex gap-2">
            <Button onClick={onCancel}>Cancel</Button>
            <Button look="primary" busy={task.busy} disabled={!plan} onClick={() => plan && send(plan)}>
              Import
            </Button>
          </div>
        </div>
      </div>
    </section>
  );
}
