"use client";
import { type ReactNode, useId, useState } from "react";
import { useChoices } from "@/components/choices/use-choices";
import { Input } from "@/components/ui/fields";

type Props = Readonly<{ project?: string | null }>;

/** It suggests the projects that there are, and takes a new name too. */
export function ProjectField({ project }: Props): ReactNode {
  const id = useId();
  const [typed, setTyped] = useState("");
  const { rows = [] } = useChoices({ of: "projects", q: typed });
  return (
    <>
      <Input
        name="project"
        label="Project"
        hint="Optional. It becomes the project's last workspace, as production comes after staging. A new name makes a project."
        defaultValue={project ?? ""}
        onValue={setTyped}
        list={id}
        maxLength={63}
        autoComplete="off"
      />
      <datalist id={id}>
        {rows.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
