import type { ReactNode } from "react";
import type { Place } from "@/components/review/use-place";
import type { Named } from "@/lib/review/outlook";

/** An address that selects its change. */
export function Address({ address, place }: Readonly<{ address: string; place: Place }>): ReactNode {
  return (
    <button
      type="button"
      onClick={() => place.select(address, "changes")}
      className="min-h-6 text-left font-mono text-xs wrap-anywhere hover:underline"
    >
      {address}
    </button>
  );
}

export function Addresses({ named: { count, some }, place }: Readonly<{ named: Named; place: Place }>): ReactNode {
  return (
    <>
      {some.map((address) => (
        <Address key={address} {...{ address, place }} />
      ))}
      {count > some.length && <span>and {(count - some.length).toLocaleString("en")} more</span>}
    </>
  );
}
