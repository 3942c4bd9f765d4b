import { useMemo } from "react";
import { useUrlState } from "@/components/hooks/use-url-state";

/** Line 0 is the file as a whole. A `removed` line is one of the file as it was last applied. */
export type Line = Readonly<{ file: string; line: number; removed?: boolean }>;

export const formatLine = ({ file, line, removed }: Line): string => `${file}:${removed ? "-" : ""}${line}`;

export function parseLine(text: string): Line | undefined {
  const [, file, minus, line] = text.match(/^(.+):(-?)(\d+)$/s) ?? [];
  return file ? { file, line: Number(line), removed: !!minus } : undefined;
}

/** Where a reader is in a review. The graph, the list and the files share it, and it lives in the address. */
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
    return {
      selection,
      tab,
      setTab,
      hasSource,
      line: parseLine(at),
      select(address, tab) {
        setSelection(address);
        if (at) setAt("");
        if (tab) setTab(tab);
      },
      showSource(line, address) {
        if (address !== undefined) setSelection(address);
        setAt(formatLine(line));
        setTab("source");
      },
    };
  }, [selection, tab, at, hasSource, setSelection, setTab, setAt]);
}
