"use client";
import { useRouter } from "next/navigation";
import { type ReactNode, useRef, useState } from "react";
import { correctNameAction, createWorkspaceAction } from "@/app/actions/workspaces";
import { useHydrated } from "@/components/hooks/use-hydrated";
import { dataOf, useTask } from "@/components/hooks/use-task";
import { type Choice, uploadChoice } from "@/components/new-run/send-files";
import { SourcePicker } from "@/components/new-run/source-picker";
import { Input } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import type { Example } from "@/lib/server/uploads/examples";

/** Makes the first workspace and its first upload in one go. */
export function QuickStart({ examples }: Readonly<{ examples: readonly Example[] }>): ReactNode {
  const router = useRouter();
  const task = useTask({ refresh: false });
  // What is typed before then would not reach `name`.
  const hydrated = useHydrated();
  const [name, setName] = useState("");
  // After a refused upload, the next try goes to the workspace that the first one made.
  const made = useRef<string>(undefined);

  async function workspaceNamed(byDefault = "default"): Promise<string> {
    const wanted = name.trim() || byDefault;
    if (!made.current) await dataOf(createWorkspaceAction({ name: wanted }));
    else if (made.current !== wanted) await dataOf(correctNameAction({ workspace: made.current, name: wanted }));
    return (made.current = wanted);
  }

  const start = (choice?: Choice): void =>
    task.run(async () => {
      const workspace = await workspaceNamed(choice && "example" in choice ? choice.example : undefined);
      const query = choice ? `upload=${(await uploadChoice(workspace, choice)).id}` : "paste";
      router.push(`/workspaces/${workspace}/new?${query}`);
    });

  return (
    <>
      <div className="max-w-sm">
        <Input
          label="Name of your first workspace"
          hint="A workspace holds one configuration, its state and its history."
          error={task.field === "name" ? task.error : undefined}
          placeholder="default"
          disabled={!hydrated}
          value={name}
          onValue={setName}
        />
      </div>
      {task.error && task.field !== "name" && <Notice tone="red">{task.error}</Notice>}
      <SourcePicker
        examples={examples}
        busy={task.busy}
        workspace={workspaceNamed}
        onChoose={start}
        onPaste={() => start()}
      />
    </>
  );
}
