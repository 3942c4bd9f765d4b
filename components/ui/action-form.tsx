"use client";
import { type FormEvent, type ReactNode, useState } from "react";
import { createPortal } from "react-dom";
import type { Action } from "@/app/actions/action";
import { dataOf, useTask } from "@/components/hooks/use-task";
import type { Saved } from "@/lib/server/editing";
import { Button } from "./button";
import type { Look } from "./button-style";
import { FieldError } from "./fields";
import { Notice } from "./notice";

export type ActionFormProps<Input, Data> = Readonly<{
  action: Action<Input, Data>;
  /** Sent along with the fields. */
  input?: Partial<NoInfer<Input>>;
  /** For a settings form: the version of what its fields show. */
  version?: string;
  submit: string;
  look?: Look;
  /** A page to load afresh afterwards. Without one, this page's data is loaded again. */
  goTo?: string;
  onDone?(data: Data): void;
  children?: ReactNode;
}>;

/** Each field's text by its name. A checkbox with no value is a boolean, and those with values gather in a list. */
function readFields(form: HTMLFormElement): Record<string, unknown> {
  const data = new FormData(form);
  const fields: Record<string, unknown> = Object.fromEntries(data);
  for (const box of form.querySelectorAll<HTMLInputElement>("input[type=checkbox][name]")) {
    fields[box.name] = box.hasAttribute("value") ? data.getAll(box.name) : box.checked;
  }
  return fields;
}

/** Sends its fields to a server action. On a refusal it says why, and keeps what was typed. */
export function ActionForm<Input, Data>({
  action,
  input,
  version,
  submit,
  look = "primary",
  goTo,
  onDone,
  children,
}: ActionFormProps<Input, Data>): ReactNode {
  const task = useTask({ refresh: !goTo });
  // The fields keep what they were opened with when the page's data is loaded again, so the version must too.
  const [opened, setOpened] = useState(version);
  const [form, setForm] = useState<HTMLFormElement | null>(null);
  // The fields may be rendered on the server, where no prop or context of this form reaches them.
  const blamed = task.field && form?.querySelector(`[data-field]:has([name="${CSS.escape(task.field)}"])`);
  const send = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    event.stopPropagation();
    const fields = readFields(event.currentTarget);
    task.run(async () => {
      const data = await dataOf(action({ ...fields, ...input, ...(opened && { version: opened }) } as Input));
      if (opened) setOpened((data as Partial<Saved> | undefined)?.version ?? opened);
      onDone?.(data);
      if (goTo) location.assign(goTo);
    });
  };
  return (
    <form ref={setForm} method="post" onSubmit={send} className="grid gap-4">
      {children}
      {blamed && createPortal(<FieldError>{task.error}</FieldError>, blamed)}
      {task.error && !blamed && (
        <Notice tone="red" action={task.isOutdated && <Button onClick={() => location.reload()}>Reload</Button>}>
          {task.error}
        </Notice>
      )}
      <Button type="submit" look={look} busy={task.busy} className="justify-self-end">
        {submit}
      </Button>
    </form>
  );
}
