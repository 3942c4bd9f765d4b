import { useEffect } from "react";

/** While there is unsaved work, asks before a link is followed in this tab, and before the tab is closed. */
export function useLeaveQuestion(isUnsaved: boolean): void {
  useEffect(() => {
    if (!isUnsaved) return;
    const over = new AbortController();
    function ask(event: MouseEvent): void {
      const link = (event.target as Element).closest("a");
      if (!link || link.href === location.href || event.ctrlKey || event.metaKey || event.shiftKey) return;
      if (!confirm("Leave without saving your changes?")) event.preventDefault();
    }
    document.addEventListener("click", ask, { capture: true, signal: over.signal });
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: over.signal });
    return () => over.abort();
  }, [isUnsaved]);
}
