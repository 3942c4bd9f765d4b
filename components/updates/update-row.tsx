"use client";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { planUpdateAction, skipUpdateAction } from "@/app/actions/updates";
import { ActionButton } from "@/components/ui/action-button";
import { Badge, type Tone } from "@/components/ui/badge";
import { buttonStyle } from "@/components/ui/button-style";
import { ButtonLink } from "@/components/ui/link";
import { ListRow } from "@/components/ui/list-row";
import type { UpdateView } from "@/lib/server/updates/listing";

const STEPS: Record<UpdateView["step"], readonly [string, Tone]> = {
  digest: ["New digest", "grey"],
  patch: ["Patch", "grey"],
  minor: ["Minor", "blue"],
  major: ["Major", "amber"],
};

const short = (digest: string): string => digest.replace(/^\w+:/, "").slice(0, 7);

export function UpdateRow(update: UpdateView): ReactNode {
  const { id, workspace, name, digest, target, step, isSkipped, note, mayPlan, run, pullRequestUrl } = update;
  const router = useRouter();
  const [label, tone] = STEPS[step];
  const change = step === "digest" ? `${name} (${short(digest)} → ${short(target)})` : `${name} → ${target}`;
  const detail = run?.planOnly ? [note, "Commit the patch to the branch."].join(" ") : undefined;
  return (
    <ListRow
      title={<span className="font-mono text-sm">{change}</span>}
      badge={<Badge tone={tone}>{label}</Badge>}
      detail={detail}
    >
      {pullRequestUrl && (
        <a href={pullRequestUrl} rel="noreferrer" className={buttonStyle()}>
          See the pull request
        </a>
      )}
      {run && <ButtonLink href={`/runs/${run.id}`}>See run {run.number}</ButtonLink>}
      {run?.planOnly && mayPlan && (
        <a href={`/api/v1/runs/${run.id}/patch`} download className={buttonStyle()}>
          Download the patch
        </a>
      )}
      {mayPlan && (
        <ActionButton look="quiet" action={skipUpdateAction} input={{ workspace, id, isSkipped: !isSkipped }}>
          {isSkipped ? "Offer it again" : "Skip"}
        </ActionButton>
      )}
      {mayPlan && !isSkipped && !pullRequestUrl && (!run || run.planOnly) && (
        <ActionButton
          action={planUpdateAction}
          input={{ workspace, id }}
          onDone={({ runId }) => (runId ? router.push(`/runs/${runId}`) : router.refresh())}
        >
          Plan this update
        </ActionButton>
      )}
    </ListRow>
  );
}
