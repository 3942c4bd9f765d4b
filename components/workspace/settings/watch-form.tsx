"use client";
import { type ReactNode, useState } from "react";
import { setWatchSettingsAction } from "@/app/actions/workspace-settings";
import { Checkbox, Input } from "@/components/ui/fields";
import { type FormProps, SettingsForm } from "./settings-forms";

type Props = FormProps & Readonly<{ watchSeconds: number | null; leavesFailure: boolean; usualSeconds: number }>;

export function WatchForm({ watchSeconds, leavesFailure, usualSeconds, ...form }: Props): ReactNode {
  const [seconds, setSeconds] = useState(String(watchSeconds ?? ""));
  const input = { watchSeconds: seconds === "" ? null : Number(seconds) };
  return (
    <SettingsForm {...form} action={setWatchSettingsAction} input={input} submit="Save watch">
      <Input
        type="number"
        min={0}
        label="Seconds that a new container must stay well"
        hint={`Leave it empty for the server’s default, ${usualSeconds}. With 0, nothing is watched or undone.`}
        placeholder={String(usualSeconds)}
        value={seconds}
        onValue={setSeconds}
        className="max-w-32"
      />
      <Checkbox
        name="leavesFailure"
        label="Leave a failed release in place"
        hint="The run fails and is not undone, so that you can look at the new containers. The old ones are deleted."
        defaultChecked={leavesFailure}
      />
    </SettingsForm>
  );
}
