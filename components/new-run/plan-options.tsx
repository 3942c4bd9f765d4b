import type { ReactNode } from "react";
import { Select, Textarea } from "@/components/ui/fields";
import type { PlanOptions } from "@/lib/engine/types";

const MODES = {
  normal: "Make the host match the files",
  destroy: "Destroy everything",
  "refresh-only": "Only bring state up to date",
};

const ADDRESS_LISTS = [
  ["targets", "Only these", "-target: these and what they need."],
  ["excludes", "Leave out", "-exclude: these and what needs them."],
  ["replaces", "Replace", "-replace: even if nothing about them changed."],
] as const;

export const withoutBlankLines = (options: PlanOptions): PlanOptions => ({
  ...options,
  ...Object.fromEntries(ADDRESS_LISTS.map(([name]) => [name, options[name].filter((line) => line.trim())])),
});

export function PlanOptionFields({
  options,
  onChange,
}: Readonly<{ options: PlanOptions; onChange(options: PlanOptions): void }>): ReactNode {
  return (
    <>
      <Select
        label="What to do"
        value={options.mode}
        options={Object.entries(MODES)}
        onValue={(mode) => onChange({ ...options, mode: mode as PlanOptions["mode"] })}
      />
      <details open={ADDRESS_LISTS.some(([name]) => options[name].length > 0) || undefined}>
        <summary className="text-sm text-muted hover:text-ink">Limit it to some addresses</summary>
        <div className="mt-3 grid gap-3">
          {ADDRESS_LISTS.map(([name, label, hint]) => (
            <Textarea
              key={name}
              label={label}
              hint={`${hint} One to a line.`}
              placeholder="docker_container.web"
              rows={1}
              code
              value={options[name].join("\n")}
              onValue={(text) => onChange({ ...options, [name]: text.split("\n") })}
            />
          ))}
        </div>
      </details>
    </>
  );
}
