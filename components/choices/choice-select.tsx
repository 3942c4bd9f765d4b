"use client";
import { type ReactNode, useState } from "react";
import { Select } from "@/components/ui/fields";
import type { ChoiceQuery } from "@/lib/server/workspaces/choices";
import { useChoices } from "./use-choices";

type Option = readonly [value: string, label: string];

type Props = Readonly<{
  query: ChoiceQuery;
  /** What the field's value is. */
  by?: "id" | "name";
  /** An option before the others, such as "Any". Without one, a choice is required. */
  first?: Option;
  /** What is chosen at the start. It stays on offer, whatever is searched for. */
  chosen?: Option;
  /** Added to an option's label, by its value. */
  notes?: Readonly<Record<string, string>>;
  name?: string;
  hint?: string;
  onValue?(value: string): void;
}> &
  Readonly<{ label: string; hasNoRoom?: boolean }>;

/** A choice of one workspace or project. With `hasNoRoom` the label is not shown, as in a toolbar. */
export function ChoiceSelect({
  query,
  by = "id",
  first,
  chosen,
  notes,
  label,
  hasNoRoom,
  hint,
  name,
  onValue,
}: Props): ReactNode {
  const { rows = [], finder } = useChoices(query);
  const [picked, setPicked] = useState(chosen);
  const found = rows.map((row): Option => [row[by], row.name]);
  const kept = [chosen, picked].filter((one) => one && !found.some(([value]) => value === one[0]));
  const options = new Map([first, ...kept, ...found].filter((one) => !!one));
  return (
    <div className="grid min-w-0 grid-cols-1 content-start gap-1">
      <Select
        {...(hasNoRoom ? { "aria-label": label } : { label, hint })}
        name={name}
        required={!first}
        defaultValue={chosen?.[0]}
        options={Array.from(options, ([value, text]) => [value, text + (notes?.[value] ?? "")] as const)}
        onValue={(value) => (setPicked([value, options.get(value)!]), onValue?.(value))}
      />
      {finder}
    </div>
  );
}
