"use client";
import clsx from "clsx";
import { Check, Ellipsis } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  applyRunAction,
  approveRunAction,
  cancelRunAction,
  decideWatchAction,
  discardRunAction,
  planAgainAction,
  requestChangesAction,
  withdrawApprovalAction,
} from "@/app/actions/runs";
import { RefreshAt } from "@/components/live/refresh-at";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { Checkbox, Textarea } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { ButtonLink } from "@/components/ui/link";
import { iconButtonStyle } from "@/components/ui/menu";
import { RunButton } from "@/components/workspace/run-starters";
import { erasesData, foreseenFailures } from "@/lib/review/findings/finding";
import { allows, type Role } from "@/lib/server/access/permissions";
import type { RunDetails } from "@/lib/server/runs/details";
import { runKinds } from "@/lib/server/runs/kinds";
import { PurgeButton, purgeOf } from "./purge";
import type { RunPage } from "./run-page";

type Props = Readonly<{ run: RunDetails; role: Role; userId: string }>;

function Approvers({ run: { status, tally, approvedBy } }: Pick<Props, "run">): ReactNode {
  if (status !== "planned")
    return approvedBy.length > 0 && <span className="text-muted">Approved by {approvedBy.join(", ")}</span>;
  return tally.approvals.map(({ email, void: why }) => (
    <Badge key={email} tone={why ? "grey" : "green"}>
      {!why && <Check />}
      {why ? `${email}: does not count, ${why}` : email}
    </Badge>
  ));
}

function Verdict({ run, userId }: Omit<Props, "role">): ReactNode {
  const [acceptsDataLoss, setAcceptsDataLoss] = useState(false);
  const [acceptsErrors, setAcceptsErrors] = useState(false);
  const plan = { runId: run.id, digest: run.digest ?? "" };
  const { appliedHere } = runKinds[run.kind];
  // An external plan that waits with enough approvals, as after a change of the rule, takes one more click to end.
  const lacksOnlyClick = !appliedHere && !run.whyCannotApply;
  const approved =
    !lacksOnlyClick && run.tally.approvals.some((approval) => approval.userId === userId && !approval.void);
  const mustAccept = !approved && !run.whyCannotApprove && erasesData(run.findings);
  const mustAcceptErrors = !approved && !run.whyCannotApprove && foreseenFailures(run.findings).length > 0;
  // The findings above say what each rule asks for.
  const blocked =
    run.blockedBy.length > 0 &&
    `Blocked by ${run.blockedBy.length > 1 ? `${run.blockedBy.length} rules` : `the rule ${run.blockedBy[0]}`}.`;
  const whyNot = blocked || (!approved && run.whyCannotApprove) || run.whyCannotApply;
  return (
    <>
      {whyNot && (
        <p id="why-not" className="text-muted max-sm:min-w-0 max-sm:flex-1 max-sm:basis-40 max-sm:text-xs">
          {whyNot}
        </p>
      )}
      {mustAccept && (
        <Checkbox label="I understand that this erases data" checked={acceptsDataLoss} onValue={setAcceptsDataLoss} />
      )}
      {mustAcceptErrors && (
        <Checkbox
          label="I understand that this is expected to fail"
          checked={acceptsErrors}
          onValue={setAcceptsErrors}
        />
      )}
      {run.heldUntil && <RefreshAt moment={run.heldUntil} />}
      <div className="flex gap-2 max-sm:w-full max-sm:*:grow max-sm:*:px-2">
        <FormDialog
          title="Request changes"
          description="No run of these files, or made from them, can go on until you lift your request or approve that run, or an admin dismisses the request."
          action={requestChangesAction}
          input={plan}
          submit="Send request"
        >
          <Textarea name="reason" label="What should change?" required className="min-h-20" />
        </FormDialog>
        {approved ? (
          <ActionButton key="withdraw" action={withdrawApprovalAction} input={plan}>
            Withdraw
          </ActionButton>
        ) : (
          <ActionButton
            key="approve"
            look="primary"
            action={approveRunAction}
            input={{ ...plan, acceptsDataLoss, acceptsErrors, applies: run.approvalApplies }}
            disabled={
              !!run.whyCannotApprove || (mustAccept && !acceptsDataLoss) || (mustAcceptErrors && !acceptsErrors)
            }
            aria-describedby="why-not"
          >
            {run.approvalApplies ? "Approve and apply" : "Approve"}
          </ActionButton>
        )}
        {appliedHere && (
          <ActionButton
            look="primary"
            action={applyRunAction}
            input={plan}
            disabled={!!run.whyCannotApply}
            aria-describedby={whyNot ? "why-not" : undefined}
          >
            Apply
          </ActionButton>
        )}
      </div>
    </>
  );
}

/** From the end of the watch on, nothing that a person does changes the outcome. */
function ApplyControls({ run: { id: runId, stage, progress }, role }: Omit<Props, "userId">): ReactNode {
  const isWatched = stage === "watch" && !!progress?.isOpen;
  const canUndo = isWatched && progress.canUndo;
  const canCancel = stage === "prepare" || stage === "change" || (isWatched && !canUndo);
  return (
    <div className="flex gap-2 empty:hidden">
      {canCancel && allows(role, "run.cancel") && (
        <ActionButton look="danger" action={cancelRunAction} input={{ runId }}>
          Cancel
        </ActionButton>
      )}
      {canUndo && allows(role, "run.decide") && (
        <ActionButton look="danger" action={decideWatchAction} input={{ runId, decision: "undo" }}>
          Undo now
        </ActionButton>
      )}
      {isWatched && allows(role, "run.decide") && (
        <ActionButton action={decideWatchAction} input={{ runId, decision: "keep" }}>
          Keep now
        </ActionButton>
      )}
    </div>
  );
}

/** On a phone, a waiting run shows only what decides it, and the rest is behind a button. */
export function ActionBar({ run, role, userId, events }: RunPage): ReactNode {
  const { id: runId, status } = run;
  const [showsMore, setShowsMore] = useState(false);
  const waiting = status === "planned";
  const active = ["queued", "planning", "applying", "stopping"].includes(status);
  const look = waiting ? "quiet" : "plain";
  const isPurged = !!purgeOf(events);
  const { plannedHere, appliedHere } = runKinds[run.kind];
  const mayPlan = allows(role, "run.plan-again") && plannedHere && !isPurged && !run.prunedAt;
  return (
    <footer className="sticky bottom-0 z-20 flex min-h-12 flex-wrap items-center justify-end gap-x-2 gap-y-1 border-t bg-surface px-4 py-2 text-sm max-sm:pt-1">
      {waiting && (
        <span className="flex items-center gap-1 font-medium max-sm:mr-auto">
          Approvals {run.tally.counted} of {run.tally.required}
          <button
            type="button"
            aria-label="More actions"
            aria-expanded={showsMore}
            onClick={() => setShowsMore(!showsMore)}
            className={clsx(iconButtonStyle, "sm:hidden")}
          >
            <Ellipsis />
          </button>
        </span>
      )}
      <div
        className={clsx(
          "mr-auto flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1 max-sm:pt-1",
          waiting && (showsMore ? "max-sm:order-first max-sm:w-full" : "max-sm:hidden"),
        )}
      >
        <Approvers run={run} />
        {mayPlan && !active && (
          <ButtonLink href={`/workspaces/${run.workspace}/new?from=${runId}`} look={look}>
            Edit
          </ButtonLink>
        )}
        {mayPlan && !active && (
          <RunButton look={look} action={planAgainAction} input={{ runId }}>
            Plan again
          </RunButton>
        )}
        {!plannedHere && !active && allows(role, "workspace.plan") && (
          <ButtonLink href={`/workspaces/${run.workspace}/new?import`} look={look}>
            Import a newer plan
          </ButtonLink>
        )}
        {allows(role, "run.discard") && (waiting || status === "queued" || status === "planning") && (
          <ActionButton look="quiet" action={discardRunAction} input={{ runId }}>
            Discard
          </ActionButton>
        )}
        {allows(role, "run.purge") && !active && !isPurged && <PurgeButton run={run} />}
      </div>
      {status === "applying" && <ApplyControls run={run} role={role} />}
      {status === "stopping" && run.stage !== "undo" && (
        <p className="text-muted">Finishing the steps that have started.</p>
      )}
      {waiting &&
        (allows(role, "run.approve") ? (
          <Verdict run={run} userId={userId} />
        ) : (
          <p className="text-muted">It takes the approver role to approve{appliedHere && " or apply"}.</p>
        ))}
    </footer>
  );
}
