import { useEffect, useEffectEvent } from "react";

const TAKES_KEYS = "input, textarea, select, [contenteditable], [role=dialog], [role=menu]";

/** Single keys that work anywhere on the page, except while typing, and in a dialog or a menu. */
export function useKeys(actions: Readonly<Partial<Record<string, () => void>>>): void {
  const answer = useEffectEvent((event: KeyboardEvent) => {
    const act = actions[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => answer(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
