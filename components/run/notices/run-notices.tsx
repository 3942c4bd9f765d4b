import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { dismissObjectionAction, liftObjectionAction } from "@/app/actions/runs";
import { MergedNotices } from "@/components/forges/merged-notices";
import { PlanOnlyNotice } from "@/components/git/plan-only";
import { EmergencyNotice } from "@/components/on-call/emergency";
import { SharedOutputsNotices } from "@/components/outputs/run-notices";
import { TrackRecord } from "@/components/projects/track-record";
import type { Place } from "@/components/review/use-place";
import { Findings } from "@/components/run/findings";
import { OutputLinks } from "@/components/run/output-links";
import { PrunedNotice, PurgeNotice } from "@/components/run/purge";
import { LinkToRun } from "@/components/run/run-link";
import type { RunPage } from "@/components/run/run-page";
import { Summary } from "@/components/run/summary";
import { SnapshotNotice } from "@/components/snapshots/snapshot-notice";
import { ActionButton } from "@/components/ui/action-button";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { howManyCanApprove } from "@/components/workspace/settings/approvers";
import { allows } from "@/lib/server/access/permissions";
import { runKinds } from "@/lib/server/runs/kinds";
import { isAhead } from "@/lib/server/runs/sentences";
import { OptionsNotice } from "./options-notice";
import { StageNotice } from "./stage-notice";
import { UndoNotice } from "./undo-notice";

function Outcome({ run, events, outputs }: RunPage): ReactNode {
  if (run.status === "stale") {
    const why = events.findLast((event) => event.kind === "status")?.note;
    return (
      <Notice tone="amber">
        This plan is stale and cannot be {runKinds[run.kind].appliedHere ? "applied" : "approved"}. {why}{" "}
        {run.plannedAgainAs && (
          <>
            See <LinkToRun run={run.plannedAgainAs} />.
          </>
        )}
      </Notice>
    );
  }
  if (run.status === "approved")
    return (
      <Notice tone="green">
        <b className="font-semibold">Applied elsewhere, and not verified.</b> Plandock does not apply this plan, and
        cannot tell whether it was applied, or another in its place.
      </Notice>
    );
  if (run.serial === null || run.undo) return null;
  const version = (
    <Link href={`/workspaces/${run.workspace}/resources?serial=${run.serial}`} className="link">
      state version {run.serial}
    </Link>
  );
  if (run.status !== "applied")
    return (
      <Notice tone="amber">The apply stopped part way. What it did is in {version}: plan again to do the rest.</Notice>
    );
  return (
    <Notice tone="green">
      <span className="flex flex-wrap gap-x-4">
        <span>The result is {version}.</span>
        <OutputLinks outputs={outputs} />
      </span>
    </Notice>
  );
}

function Objections({ run, role, userId: readerId }: RunPage): ReactNode {
  return run.tally.objections.map(({ id, userId, email, reason, madeOn }) => {
    const input = { runId: run.id, id };
    const action =
      userId === readerId && allows(role, "run.approve") ? (
        <ActionButton action={liftObjectionAction} input={input}>
          Lift my request
        </ActionButton>
      ) : (
        allows(role, "run.dismiss") && (
          <ActionButton action={dismissObjectionAction} input={input}>
            Dismiss the request
          </ActionButton>
        )
      );
    return (
      <Notice key={id} tone="amber" action={action}>
        <b className="font-semibold">{email} requested changes:</b> {reason}
        {madeOn.id !== run.id && (
          <span className="block text-muted">
            The request was made on <LinkToRun run={madeOn} />. It holds for every run of those files, and every run
            made from one.
          </span>
        )}
      </Notice>
    );
  });
}

/** What a reviewer must know before the changes themselves. */
export function RunNotices({ place, ...page }: RunPage & Readonly<{ place: Place }>): ReactNode {
  const { run, role, lineage } = page;
  const waiting = run.status === "planned";

  return (
    <div
      tabIndex={0}
      className={clsx(
        "grid shrink-0 grid-cols-1 gap-2 overflow-y-auto border-b bg-surface px-4 py-3 -outline-offset-2 empty:hidden",
        run.undo ? "lg:max-h-[42dvh]" : "lg:max-h-[32dvh]",
      )}
    >
      <PurgeNotice {...page} />
      <PrunedNotice {...page} />
      {run.undo && <UndoNotice {...page} undo={run.undo} place={place} />}
      <EmergencyNotice {...page} />
      <StageNotice {...page} place={place} />
      <Outcome {...page} />
      {run.summary?.words && (
        <Summary summary={run.summary.words} withImpact={isAhead(run.status)} place={place}>
          {page.trackRecord && <TrackRecord {...page.trackRecord} />}
        </Summary>
      )}
      <SharedOutputsNotices {...page} />
      <PlanOnlyNotice {...page} />
      <MergedNotices merged={lineage.merged} />
      {waiting && <Objections {...page} />}
      {["planned", "unchanged", "stale", "approved", "previewed"].includes(run.status) && (
        <Findings {...{ run, role, place }} />
      )}
      <SnapshotNotice {...page} />
      {waiting && run.tally.possible < run.tally.required && (
        <Notice tone="amber">
          This plan needs {plural(run.tally.required, "approval")}, and {howManyCanApprove(run.tally.possible)}. An
          admin can change the workspace’s rule, or give more people the approver role.
        </Notice>
      )}
      {waiting && run.undoesEditsOf && (
        <Notice tone="amber">
          These files undo the edits made in the browser for <LinkToRun run={run.undoesEditsOf} />. To keep them,
          download that run’s patch and upload again.
        </Notice>
      )}
      <OptionsNotice options={run.options} leftOut={lineage.leftOut} />
      {waiting && lineage.lastSeen && (
        <Notice tone="blue">
          You last saw this change as <LinkToRun run={lineage.lastSeen} />.{" "}
          <button type="button" className="link" onClick={() => place.setTab("new")}>
            See what differs
          </button>
        </Notice>
      )}
    </div>
  );
}
