import type { ReactNode } from "react";
import { Select, Textarea } from "@/components/ui/fields";
import type { RunOptions } from "@/lib/jobs/inputs";

const MODES = {
  normal: "Make the host match the files",
  destroy: "Destroy everything",
  "refresh-only": "Only bring state up to date",
};

const SNAPSHOTS = {
  erased: "Of volumes that are erased",
  replaced: "Also of replaced containers’ volumes",
  none: "None",
};

const ADDRESS_LISTS = [
  ["targets", "Only these", "-target: these and what they need."],
  ["excludes", "Leave out", "-exclude: these and what needs them."],
  ["replaces", "Replace", "-replace: even if nothing about them changed."],
] as const;

export const withoutBlankLines = (options: RunOptions): RunOptions => ({
  ...options,
  ...Object.fromEntries(ADDRESS_LISTS.map(([name]) => [name, options[name].filter((line) => line.trim())])),
});

export function PlanOptionFields({
  options,
  onChange,
}: Readonly<{ options: RunOptions; onChange(options: RunOptions): void }>): ReactNode {
  return (
    <>
      <Select
        label="What to do"
        value={options.mode}
        options={Object.entries(MODES)}
        onValue={(mode) => onChange({ ...options, mode: mode as RunOptions["mode"] })}
      />
      <Select
        label="Snapshots"
        value={options.snapshots ?? "erased"}
        options={Object.entries(SNAPSHOTS)}
        onValue={(scope) =>
          onChange({ ...options, snapshots: scope === "erased" ? undefined : (scope as RunOptions["snapshots"]) })
        }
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
