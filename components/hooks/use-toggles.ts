import { useCallback, useState } from "react";

/** The keys that have been toggled an odd number of times. */
export function useToggles<Key>(): [toggled: ReadonlySet<Key>, toggle: (key: Key) => void] {
  const [toggled, setToggled] = useState<ReadonlySet<Key>>(new Set());
  const toggle = useCallback(
    (key: Key) =>
      setToggled((earlier) => {
        const next = new Set(earlier);
        return next.delete(key) ? next : next.add(key);
      }),
    [],
  );
  return [toggled, toggle];
}
