import { type ReactNode, useId } from "react";
import { Input } from "@/components/ui/fields";

type Props = Readonly<{ projects: readonly string[]; project?: string | null }>;

/** It suggests the projects that there are, and takes a new name too. */
export function ProjectField({ projects, project }: Props): ReactNode {
  const id = useId();
  return (
    <>
      <Input
        name="project"
        label="Project"
        hint="Optional. Workspaces of one project, such as a shop's staging and production, are listed together."
        defaultValue={project ?? ""}
        list={id}
        maxLength={63}
        autoComplete="off"
      />
      <datalist id={id}>
        {projects.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
