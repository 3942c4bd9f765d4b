import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";

/** Says what a form would strand on a host, and holds the form back until that is accepted. */
export function Stranding({ host, footprints }: Readonly<{ host: string; footprints: readonly string[] }>): ReactNode {
  if (footprints.length === 0) return null;
  return (
    <>
      <Notice tone="amber">
        <p>
          Nothing is moved or stopped. What is on {host} stays there with its data. Nothing will manage it, unless its
          workspace reaches that engine by another address.
        </p>
        <ul className="mt-1 grid gap-1 font-medium">
          {footprints.map((summary) => (
            <li key={summary}>{summary}</li>
          ))}
        </ul>
      </Notice>
      <Checkbox
        key={footprints.join()}
        name="acceptsStranding"
        label="I understand that these are left behind"
        required
      />
    </>
  );
}
