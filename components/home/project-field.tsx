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
        hint="Optional. It becomes the project's last workspace, as production comes after staging. A new name makes a project."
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
