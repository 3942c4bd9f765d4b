import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import type { Footprint } from "@/lib/server/hosts/footprints";
import { summariesOf } from "@/lib/server/hosts/stranding";

/** Says what a form would strand on a host, and holds the form back until that is accepted. */
export function Stranding({
  host,
  footprints,
}: Readonly<{ host: string; footprints: readonly Footprint[] }>): ReactNode {
  if (footprints.length === 0) return null;
  return (
    <>
      <Notice tone="amber">
        <p>
          Nothing is moved or stopped. What is on {host} stays there with its data. Nothing will manage it, unless its
          workspace reaches that engine by another address.
        </p>
        <ul className="mt-1 grid gap-1 font-medium">
          {summariesOf(footprints).map((summary) => (
            <li key={summary}>{summary}</li>
          ))}
        </ul>
      </Notice>
      <Checkbox
        key={footprints.length}
        name="acceptsStranding"
        label="I understand that these are left behind"
        required
      />
    </>
  );
}
