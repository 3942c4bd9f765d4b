import { useSearchParams } from "next/navigation";
import { useCallback, useState } from "react";

/** A piece of state that lives in the address, so that a link or a reload shows the same thing. */
export function useUrlState(name: string, fallback = ""): [value: string, set: (value: string) => void] {
  const [value, setValue] = useState(useSearchParams().get(name) ?? fallback);
  const set = useCallback(
    (next: string) => {
      setValue(next);
      const url = new URL(location.href);
      if (next === fallback) url.searchParams.delete(name);
      else url.searchParams.set(name, next);
      history.replaceState(null, "", url);
    },
    [name, fallback],
  );
  return [value, set];
}
