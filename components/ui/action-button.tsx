"use client";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { Action } from "@/app/actions/action";
import { dataOf, useTask } from "@/components/hooks/use-task";
import { Button, type ButtonProps } from "./button";

type Props<Input, Data> = ButtonProps &
  Readonly<{ action: Action<Input, Data>; input: NoInfer<Input>; onDone?(data: Data): void }>;

/** Calls a server action. Then `onDone` takes over or, without one, the page's data is loaded again. */
export function ActionButton<Input, Data>({ action, input, onDone, ...button }: Props<Input, Data>): ReactNode {
  const task = useTask({ refresh: !onDone, onError: toast.error });
  return <Button {...button} busy={task.busy} onClick={() => task.run(() => dataOf(action(input)).then(onDone))} />;
}
