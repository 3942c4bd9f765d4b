import { Siren } from "lucide-react";
import type { ReactNode } from "react";
import { markEmergencyReadAction, rollBackAloneAction } from "@/app/actions/on-call";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { Checkbox, Textarea } from "@/components/ui/fields";
import { DangerDialog } from "@/components/ui/form-dialog";
import { Notice } from "@/components/ui/notice";
import { foreseenFailures } from "@/lib/review/findings/finding";
import { allows, type Role } from "@/lib/server/access/permissions";
import type { RunDetails } from "@/lib/server/runs/details";
import type { RunListing } from "@/lib/server/runs/listing";

export function EmergencyBadge({ run: { emergency } }: Readonly<{ run: RunListing }>): ReactNode {
  return (
    emergency &&
    !emergency.readBy && (
      <Badge tone="red">
        <Siren />
        Emergency, not yet read
      </Badge>
    )
  );
}

type Props = Readonly<{ run: RunDetails; role: Role }>;

function Offer({ run: { id: runId, digest, findings, emergencyOffer } }: Pick<Props, "run">): ReactNode {
  if (emergencyOffer?.whyNot) return <Notice tone="blue">No emergency rollback: {emergencyOffer.whyNot}</Notice>;
  const dialog = (
    <DangerDialog
      opener="Roll back now…"
      title="Emergency rollback"
      description="This applies the plan at once, on your word alone. Everyone is told, and the run is marked until a second approver has read it."
      action={rollBackAloneAction}
      input={{ runId, digest: digest ?? "" }}
      submit="Roll back now"
    >
      <Textarea name="reason" label="Why can it not wait?" required className="min-h-20" />
      {foreseenFailures(findings).length > 0 && (
        <Checkbox name="acceptsErrors" label="I understand that this is expected to fail" required />
      )}
    </DangerDialog>
  );
  return (
    <Notice tone="blue" action={dialog}>
      This goes back to a version that was approved here, and erases no data. In an emergency you may apply it alone.
    </Notice>
  );
}

/** Before a revert is approved, the offer to apply it alone; afterwards, who did and why. */
export function EmergencyNotice({ run, role }: Props): ReactNode {
  const { emergency, emergencyOffer } = run;
  const isApprover = allows(role, "run.approve");
  if (!emergency) return emergencyOffer && isApprover && run.whyCannotApply && <Offer run={run} />;
  const { by, reason, readBy } = emergency;
  const markRead = run.mayReadEmergency && (
    <ActionButton action={markEmergencyReadAction} input={{ runId: run.id }}>
      I have read it
    </ActionButton>
  );
  return (
    <Notice tone={readBy ? "blue" : "amber"} action={markRead}>
      <b className="font-semibold">Emergency rollback by {by}:</b> {reason}
      <span className="block text-muted">
        {readBy ? `Read by ${readBy}.` : "A second approver has yet to read it."}
      </span>
    </Notice>
  );
}
