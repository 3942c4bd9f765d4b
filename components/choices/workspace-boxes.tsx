"use client";
import { type ReactNode, useState } from "react";
import { Checkbox } from "@/components/ui/fields";
import type { Choice, ChoiceQuery } from "@/lib/server/workspaces/choices";
import { useChoices } from "./use-choices";

type Props = Readonly<{
  legend: string;
  hint?: string;
  name: string;
  query?: ChoiceQuery;
  /** What the boxes' values are. */
  by?: "id" | "name";
  chosen?: readonly (Choice | string)[];
  onChange?(values: string[]): void;
}>;

/** A choice of any number of workspaces. One that has been ticked stays in the list, whatever is searched for. */
export function WorkspaceBoxes({ legend, hint, name, query, by = "name", chosen = [], onChange }: Props): ReactNode {
  const { rows, finder } = useChoices({ of: "workspaces", ...query });
  const entryOf = (one: Choice | string): [string, string] =>
    typeof one === "string" ? [one, one] : [one[by], one.name];
  const [touched, setTouched] = useState(() => new Map(chosen.map(entryOf)));
  const [ticked, setTicked] = useState(() => [...touched.keys()]);
  const found = new Map(rows?.map(entryOf));
  const boxes = [...[...touched].filter(([value]) => !found.has(value)), ...found];
  function tick(value: string, label: string, isOn: boolean): void {
    const values = isOn ? [...ticked, value] : ticked.filter((other) => other !== value);
    setTouched(new Map(touched).set(value, label));
    setTicked(values);
    onChange?.(values);
  }
  return (
    <fieldset className="grid min-w-0 grid-cols-1 gap-1.5">
      <legend className="mb-1 text-sm font-medium">{legend}</legend>
      {hint && <p className="-mt-1 text-xs text-muted">{hint}</p>}
      {finder}
      <div className="grid max-h-52 gap-1.5 overflow-y-auto p-0.5">
        {boxes.map(([value, label]) => (
          <Checkbox
            key={value}
            {...{ name, value, label }}
            checked={ticked.includes(value)}
            onValue={(isOn) => tick(value, label, isOn)}
          />
        ))}
        {rows?.length === 0 && (
          <p className="text-sm text-muted">{finder ? "None matches." : "There is no other to choose."}</p>
        )}
      </div>
    </fieldset>
  );
}
