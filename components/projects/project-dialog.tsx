"use client";
import { ArrowDown, ArrowUp, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { changeProjectAction, createProjectAction } from "@/app/actions/projects";
import { useChoices } from "@/components/choices/use-choices";
import { Badge } from "@/components/ui/badge";
import { Input, Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { iconButtonStyle } from "@/components/ui/menu";
import type { ProjectSettings } from "@/lib/server/projects/projects";

type Props = Readonly<{ project?: ProjectSettings }>;

function WorkspaceOrder({ project }: Props): ReactNode {
  const [chosen, setChosen] = useState(project?.workspaces ?? []);
  const { rows, finder } = useChoices({ forProject: project?.id ?? "new" });
  const others = rows?.filter(({ id }) => !chosen.some((one) => one.id === id)) ?? [];
  const control = (label: string, icon: ReactNode, next: typeof chosen | false): ReactNode => (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-disabled={!next}
      onClick={() => next && setChosen(next)}
      className={`${iconButtonStyle} aria-disabled:opacity-30`}
    >
      {icon}
    </button>
  );
  const moved = (from: number, to: number): typeof chosen | false =>
    to >= 0 && to < chosen.length && chosen.toSpliced(from, 1).toSpliced(to, 0, chosen[from]);
  return (
    <fieldset className="grid min-w-0 grid-cols-1 gap-2">
      <legend className="mb-1 text-sm font-medium">Workspaces, in the order of promotion</legend>
      <ol className="divide-y rounded-md border text-sm empty:hidden">
        {chosen.map(({ id, name, archived }, index) => (
          <li key={id} className="flex items-center gap-1 py-1 pr-1 pl-2.5">
            <input type="checkbox" name="workspaceIds" value={id} checked readOnly hidden />
            <span className="w-4 text-muted tabular-nums">{index + 1}</span>
            <span className="min-w-0 flex-1 truncate font-medium">{name}</span>
            {archived && <Badge>Archived</Badge>}
            {control(`Move ${name} up`, <ArrowUp />, moved(index, index - 1))}
            {control(`Move ${name} down`, <ArrowDown />, moved(index, index + 1))}
            {control(`Take ${name} out`, <X />, chosen.toSpliced(index, 1))}
          </li>
        ))}
      </ol>
      <Select
        aria-label="Add a workspace"
        value=""
        disabled={others.length === 0}
        options={[
          ["", others.length > 0 || !rows || finder ? "Add a workspace…" : "No other workspace is without a project"],
          ...others.map(({ id, name }) => [id, name] as const),
        ]}
        onValue={(id) =>
          setChosen([...chosen, ...others.filter((one) => one.id === id).map((one) => ({ ...one, archived: false }))])
        }
      />
      {finder}
    </fieldset>
  );
}

/** Makes a project, or edits the one given. */
export function ProjectDialog({ project }: Props): ReactNode {
  const router = useRouter();
  const fields = (
    <>
      <Input name="name" label="Name" defaultValue={project?.name} maxLength={63} required autoComplete="off" />
      <WorkspaceOrder project={project} />
      <Input
        name="promotedNames"
        label="Promoted variables"
        hint="Their values go along with a promotion, as an image's tag should. A secret never does."
        placeholder="app_version, worker_version"
        defaultValue={project?.promotedNames.join(", ")}
        code
      />
    </>
  );
  return project ? (
    <FormDialog
      title="Edit project"
      description="A workspace that joins or leaves gains or loses the project's variable sets and policies. If its variables change, its waiting plans go stale."
      action={changeProjectAction}
      input={{ id: project.id }}
      version={project.version}
      submit="Save project"
    >
      {fields}
    </FormDialog>
  ) : (
    <FormDialog
      title="New project"
      openerLook="primary"
      description="Workspaces that run the same thing, such as staging and then production."
      action={createProjectAction}
      onDone={({ id }) => router.push(`/projects/${id}`)}
      submit="Create project"
    >
      {fields}
    </FormDialog>
  );
}
