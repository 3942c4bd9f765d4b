"use client";
import { type ReactNode, useId, useState } from "react";
import { Checkbox, Input, Select } from "@/components/ui/fields";
import { ScopeSelect } from "./scope-select";

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const KINDS = [
  ["weekly", "Every week"],
  ["dates", "Once, between two dates"],
] as const;

function WeeklyFields(): ReactNode {
  return (
    <>
      <fieldset data-field className="grid gap-1">
        <legend className="mb-1 text-sm font-medium">Begins on</legend>
        <div className="flex flex-wrap gap-x-3 gap-y-1">
          {DAYS.map((day, index) => (
            <Checkbox key={day} name="days" value={index + 1} label={day.slice(0, 3)} />
          ))}
        </div>
      </fieldset>
      <div className="grid grid-cols-2 gap-4">
        <Input type="time" name="from" label="Begins at" defaultValue="16:00" required />
        <Input type="time" name="until" label="Ends at" defaultValue="08:00" required />
      </div>
      <Select name="untilDay" label="Ends on" options={DAYS.map((day, index) => [index + 1, day])}>
        <option value="">The same day, or the next if that time has passed</option>
      </Select>
    </>
  );
}

/** It is rendered only in an open dialog, so it may ask the browser for its time zone. */
export function FreezeFields(): ReactNode {
  const [kind, setKind] = useState("weekly");
  const zones = useId();
  return (
    <>
      <Input name="reason" label="Reason" placeholder="No releases over the weekend" required />
      <ScopeSelect name="scope" label="Holds for" />
      <Select name="kind" label="When" value={kind} onValue={setKind} options={KINDS} />
      {kind === "weekly" ? (
        <WeeklyFields />
      ) : (
        <>
          <Input type="datetime-local" name="from" label="Begins" required />
          <Input type="datetime-local" name="until" label="Ends" required />
        </>
      )}
      <Input
        name="timeZone"
        label="Time zone"
        list={zones}
        defaultValue={Intl.DateTimeFormat().resolvedOptions().timeZone}
        autoComplete="off"
        required
      />
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
}
