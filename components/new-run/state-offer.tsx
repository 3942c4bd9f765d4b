import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import type { StateOffer as Offer } from "@/lib/server/state-edits/state-offer";

type Props = Readonly<{ offer: Offer; taken: boolean; onChange(taken: boolean): void }>;

export function StateOffer({ offer, taken, onChange }: Props): ReactNode {
  if ("problem" in offer) {
    return (
      <Notice tone="amber">
        <b className="font-semibold">{offer.path} cannot move in.</b> {offer.problem} Without it, the plan makes
        everything anew.
      </Notice>
    );
  }
  return (
    <Notice tone="blue">
      <p className="mb-1.5">
        The upload holds <span className="font-mono">{offer.path}</span>, with {plural(offer.resources, "resource")},
        and this workspace is empty.
      </p>
      <Checkbox
        label={<b className="font-semibold">Move this state in</b>}
        hint="The run takes over what exists, and changes nothing on the host. Otherwise it plans to make everything anew."
        checked={taken}
        onValue={onChange}
      />
    </Notice>
  );
}
