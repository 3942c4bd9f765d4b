import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/fields";
import { allKinds, messageKinds } from "@/lib/server/notifications/kinds";

export function KindBoxes({ chosen }: Readonly<{ chosen: readonly string[] }>): ReactNode {
  return (
    <fieldset className="grid gap-1.5">
      <legend className="mb-1.5 text-sm font-medium">Send a message when</legend>
      {allKinds.map((kind) => (
        <Checkbox
          key={kind}
          name="kinds"
          value={kind}
          label={messageKinds[kind]}
          defaultChecked={chosen.includes(kind)}
        />
      ))}
    </fieldset>
  );
}
