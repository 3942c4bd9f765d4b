"use client";
import { type ReactNode, useMemo, useRef } from "react";
import { KIND_LOOKS } from "@/components/diff/kinds";
import { Choice } from "@/components/graph/choice";
import { useKeys } from "@/components/hooks/use-keys";
import { useUrlState } from "@/components/hooks/use-url-state";
import { SearchInput, Select } from "@/components/ui/fields";
import { changeKinds, countKinds } from "@/lib/review/diff/kinds";
import type { Entry } from "@/lib/review/diff/outline";
import { type Grouping, moduleOf } from "./list-items";

const DEPTHS = { summary: "Summary", changed: "Changed", everything: "Everything" };
export type Depth = keyof typeof DEPTHS;

type Setting = ReturnType<typeof useUrlState>;
type Settings = Readonly<Record<"text" | "kind" | "module" | "grouping" | "depth", Setting>>;

export const useListSettings = (): Settings => ({
  text: useUrlState("filter"),
  kind: useUrlState("kind"),
  module: useUrlState("module"),
  grouping: useUrlState("group", "cause"),
  depth: useUrlState("depth", "changed"),
});

type Props = Readonly<{ entries: readonly Entry[]; settings: Settings; children?: ReactNode }>;

export function ListFilters({ entries, settings, children }: Props): ReactNode {
  const [[text, setText], [kind, setKind]] = [settings.text, settings.kind];
  const [module, setModule] = settings.module;
  const search = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => search.current?.focus() });
  const groupings: Record<Grouping, string> = {
    cause: entries.some(({ causes }) => causes) ? "By cause" : "No groups",
    action: "Action",
    module: "Module",
  };
  const counts = useMemo(
    () => countKinds(entries.filter(({ section }) => section !== "outputs" && section !== "drift")),
    [entries],
  );
  const modules = useMemo(() => [...new Set(entries.map(({ block }) => moduleOf(block)))].sort(), [entries]);
  return (
    <div className="grid grid-cols-1 gap-1.5 border-b px-3 py-2">
      <div className="flex items-center gap-1.5">
        <SearchInput
          ref={search}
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
        <div className="flex flex-wrap gap-1.5 sm:ml-auto">
          <Choice label="Grouping" options={groupings} setting={settings.grouping} />
          <Choice label="Depth" options={DEPTHS} setting={settings.depth} />
        </div>
      </div>
    </div>
  );
}
