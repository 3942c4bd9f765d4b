import { useMemo } from "react";
import { useUrlState } from "@/components/hooks/use-url-state";

export type Line = Readonly<{ file: string; line: number }>;

/** Where a reader is in a review. The graph, the list and the source share it, and it lives in the address. */
export type Place = Readonly<{
  /** The address of a block or of one instance, or "". */
  selection: string;
  tab: string;
  /** A line of source that was asked for by itself. Without one, the source shows the selection. */
  line?: Line;
  hasSource: boolean;
  select(address: string, tab?: string): void;
  setTab(tab: string): void;
  showSource(line: Line, address?: string): void;
}>;

export function usePlace({ hasSource = false } = {}): Place {
  const [selection, setSelection] = useUrlState("select");
  const [tab, setTab] = useUrlState("tab", "changes");
  const [at, setAt] = useUrlState("at");
  return useMemo(() => {
    const [, file, line] = at.match(/^(.+):(\d+)$/) ?? [];
    return {
      selection,
      tab,
      setTab,
      hasSource,
      line: file ? { file, line: Number(line) } : undefined,
      select(address, tab) {
        setSelection(address);
        if (at) setAt("");
        if (tab) setTab(tab);
      },
      showSource({ file, line }, address) {
        if (address) setSelection(address);
        setAt(`${file}:${line}`);
        setTab("source");
      },
    };
  }, [selection, tab, at, hasSource, setSelection, setTab, setAt]);
}
