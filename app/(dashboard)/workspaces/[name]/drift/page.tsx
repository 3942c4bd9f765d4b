import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { checkDriftAction, resolveDriftAction, scheduleDriftAction } from "@/app/actions/history";
import type { WorkspaceParams } from "@/app/params";
import { KindSymbol } from "@/components/diff/kinds";
import { Rows } from "@/components/diff/rows";
import { ActionButton } from "@/components/ui/action-button";
import { EmptyState } from "@/components/ui/empty-state";
import { Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { KeepFresh } from "@/components/workspace/keep-fresh";
import { resourcesHref } from "@/components/workspace/links";
import { RunButton } from "@/components/workspace/run-starters";
import { mayPlanIn } from "@/components/workspace/version-actions";
import type { DriftResult } from "@/lib/jobs/drift";
import { allows } from "@/lib/server/access/permissions";
import { describeDrift, DRIFT_SCHEDULES } from "@/lib/server/drift/drift";
import { abridgeRows } from "@/lib/server/large-values/abridge";
import { sourceOf } from "@/lib/server/large-values/places";

const MOST_SHOWN = 200;

function Result({
  workspace,
  result,
  mayPlan,
  source,
}: Readonly<{ workspace: string; result: DriftResult; mayPlan: boolean; source: string }>): ReactNode {
  if (result.status === "clean") return <Notice tone="green">No drift: the host matches state.</Notice>;
  if (result.status !== "drifted") {
    return (
      <Notice tone="red">
        <b className="font-semibold">
          {result.status === "unreachable" ? "The host is unreachable," : "The check failed,"} so nothing is known of
          drift.
        </b>{" "}
        {result.reason}
      </Notice>
    );
  }
  const { changes } = result;
  return (
    <Section
      title={`${plural(changes.length, "resource")} changed outside Plandock`}
      description="Either way is a run, to be approved. If you accept, edit the configuration to match, or the next plan undoes it."
      actions={
        mayPlan && (
          <>
            <RunButton action={resolveDriftAction} input={{ workspace, way: "accept" }}>
              Accept into state
            </RunButton>
            <RunButton look="primary" action={resolveDriftAction} input={{ workspace, way: "repair" }}>
              Put the host back
            </RunButton>
          </>
        )
      }
    >
      <ul aria-label="Drift" className="divide-y">
        {changes.slice(0, MOST_SHOWN).map(({ key, kind, rows }) => (
          <li key={key} className="grid grid-cols-1 gap-2 px-4 py-3">
            <div className="flex flex-wrap items-center gap-2">
              <KindSymbol kind={kind} />
              <Link
                href={resourcesHref(workspace, { address: key })}
                className="link min-w-0 font-mono text-sm wrap-anywhere"
              >
                {key}
              </Link>
              <span className="text-sm text-muted">
                {kind === "destroy" ? "is gone from the host" : "in state → on the host"}
              </span>
            </div>
            <Rows rows={abridgeRows(rows, source)} />
          </li>
        ))}
        {changes.length > MOST_SHOWN && (
          <li className="px-4 py-3 text-muted">
            The plan of either run lists the other {changes.length - MOST_SHOWN}.
          </li>
        )}
      </ul>
    </Section>
  );
}

export default async function DriftPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const { name: workspace, serial } = grant.workspace;
  if (serial === 0)
    return (
      <EmptyState title="Nothing to check yet">
        After the first apply, this shows what has changed on the host since.
      </EmptyState>
    );
  const { everyMinutes, scheduleVersion, checking, last } = await describeDrift(grant);
  const mayPlan = mayPlanIn(grant);
  return (
    <>
      {checking && <KeepFresh />}
      <div className="flex flex-wrap items-center gap-2">
        <p role="status" className="flex-1 basis-56 text-muted">
          {checking ? "Checking the host…" : last ? <Time label="Checked" at={last.at} /> : "Not checked yet"} ·{" "}
          {DRIFT_SCHEDULES.get(everyMinutes)}
        </p>
        {allows(grant.role, "workspace.settings") && (
          <FormDialog
            opener="Schedule…"
            title="Check for drift on a schedule"
            description="Each new difference sends one notification. A check only reads, and changes neither the host nor state."
            action={scheduleDriftAction}
            input={{ workspace }}
            version={scheduleVersion}
            submit="Save schedule"
          >
            <Select name="minutes" label="How often" options={DRIFT_SCHEDULES} defaultValue={everyMinutes} />
          </FormDialog>
        )}
        {mayPlan && (
          <ActionButton action={checkDriftAction} input={{ workspace }} disabled={checking}>
            Check now
          </ActionButton>
        )}
      </div>
      {last ? (
        <Result {...{ workspace, mayPlan }} result={last.result} source={sourceOf(grant, { in: "drift" })} />
      ) : (
        <EmptyState title="Has anyone changed the host by hand?">
          A check compares each object of Docker or a plugin with state. A restart or a new IP address is not drift.
        </EmptyState>
      )}
    </>
  );
}
