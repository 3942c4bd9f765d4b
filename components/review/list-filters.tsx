"use client";
import { type ReactNode, useMemo } from "react";
import { KIND_LOOKS } from "@/components/diff/kinds";
import { useUrlState } from "@/components/hooks/use-url-state";
import { SearchInput, Select } from "@/components/ui/fields";
import { changeKinds, countKinds } from "@/lib/review/diff/kinds";
import type { Entry } from "@/lib/review/diff/outline";
import { moduleOf } from "./list-items";

const DEPTHS = { summary: "Summary", changed: "Changed", everything: "Everything" };
export type Depth = keyof typeof DEPTHS;

type Setting = ReturnType<typeof useUrlState>;
type Settings = Readonly<Record<"text" | "kind" | "module" | "depth", Setting>>;

export const useListSettings = (): Settings => ({
  text: useUrlState("filter"),
  kind: useUrlState("kind"),
  module: useUrlState("module"),
  depth: useUrlState("depth", "changed"),
});

type Props = Readonly<{ entries: readonly Entry[]; settings: Settings; children?: ReactNode }>;

export function ListFilters({ entries, settings, children }: Props): ReactNode {
  const [[text, setText], [kind, setKind]] = [settings.text, settings.kind];
  const [[module, setModule], [depth, setDepth]] = [settings.module, settings.depth];
  const counts = useMemo(
    () => countKinds(entries.filter(({ section }) => section !== "outputs" && section !== "drift")),
    [entries],
  );
  const modules = useMemo(() => [...new Set(entries.map(({ block }) => moduleOf(block)))].sort(), [entries]);
  return (
    <div className="grid grid-cols-1 gap-1.5 border-b px-3 py-2">
      <div className="flex items-center gap-1.5">
        <SearchInput
          label="Filter by address or value"
          maxLength={1000}
          value={text}
          onValue={setText}
          className="flex-1 py-1!"
        />
        {modules.length > 1 && (
          <Select
            aria-label="Module"
            options={[["", "All modules"], ...modules]}
            value={module}
            onValue={setModule}
            className="max-w-32 py-1!"
          />
        )}
        {children}
      </div>
      <div className="flex flex-wrap items-center gap-1.5 text-xs font-medium">
        {changeKinds
          .filter((one) => counts[one])
          .map((one) => (
            <button
              key={one}
              type="button"
              aria-pressed={one === kind}
              onClick={() => setKind(one === kind ? "" : one)}
              data-tone={KIND_LOOKS[one].tone}
              className="h-6.5 rounded-md border px-2 text-tone hover:bg-tone/8 aria-pressed:border-tone aria-pressed:bg-tone/10"
            >
              {KIND_LOOKS[one].symbol} {one} {counts[one]?.toLocaleString("en")}
            </button>
          ))}
        <div role="group" aria-label="Depth" className="flex rounded-md bg-subtle p-0.5 sm:ml-auto">
          {Object.entries(DEPTHS).map(([value, label]) => (
            <button
              key={value}
              type="button"
              aria-pressed={value === depth}
              onClick={() => setDepth(value)}
              className="h-6 rounded px-2 text-muted hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs"
            >
              {label}
            </button>
          ))}
        </div>
      </div>
    </div>
  );
}
