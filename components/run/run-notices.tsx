import Link from "next/link";
import type { ReactNode } from "react";
import { dismissObjectionAction } from "@/app/actions/runs";
import { ValueText } from "@/components/diff/value";
import { ActionButton } from "@/components/ui/action-button";
import { Notice } from "@/components/ui/notice";
import type { PlanOptions } from "@/lib/engine/types";
import type { DiffRow } from "@/lib/review/diff";
import { allows, type Role } from "@/lib/server/access/permissions";
import type { RunDetails } from "@/lib/server/runs/details";
import type { RunEvent } from "@/lib/server/runs/events";
import { FINDING_TITLES } from "./finding-titles";

type Props = Readonly<{ run: RunDetails; role: Role; events: readonly RunEvent[]; outputs?: readonly DiffRow[] }>;

const SHOWN_LINKS = 6;

const optionSentences = ({ mode, refresh, targets, excludes, replaces }: PlanOptions): string[] =>
  [
    mode === "destroy" &&
      `This plan destroys ${targets.length + excludes.length > 0 ? "part of what" : "everything that"} the workspace manages.`,
    mode === "refresh-only" && "This plan only brings state up to date with the host, and changes nothing there.",
    !refresh && "It did not look at the host, so it may miss drift.",
    targets.length > 0 && `It is limited to ${targets.join(", ")} and what that needs. Every other change is left out.`,
    excludes.length > 0 && `It leaves out ${excludes.join(", ")} and what needs that.`,
    replaces.length > 0 && `It was asked to replace ${replaces.join(", ")}.`,
  ].filter((sentence) => sentence !== false);

const runLink = ({ id, number }: Readonly<{ id: string; number: number }>): ReactNode => (
  <Link href={`/runs/${id}`} className="link">
    run {number}
  </Link>
);

function Outcome({ run, events, outputs = [] }: Omit<Props, "role">): ReactNode {
  if (run.status === "stale") {
    const why = events.findLast((event) => event.kind === "status")?.note;
    return (
      <Notice tone="amber">
        This plan is stale and cannot be applied. {why} {run.plannedAgainAs && <>See {runLink(run.plannedAgainAs)}.</>}
      </Notice>
    );
  }
  if (run.serial === null) return null;
  const version = (
    <Link href={`/workspaces/${run.workspace}/resources?serial=${run.serial}`} className="link">
      state version {run.serial}
    </Link>
  );
  if (run.status !== "applied")
    return (
      <Notice tone="amber">The apply stopped part way. What it did is in {version}: plan again to do the rest.</Notice>
    );
  const links = outputs.flatMap(({ path, after }) =>
    after?.kind === "string" && /^https?:\/\//.test(after.text) ? [{ path, after }] : [],
  );
  return (
    <Notice tone="green">
      <span className="flex flex-wrap gap-x-4">
        <span>The result is {version}.</span>
        {links.slice(0, SHOWN_LINKS).map(({ path, after }) => (
          <span key={path} className="font-mono text-xs leading-[1.16rem]">
            <span className="text-muted">{path}</span> <ValueText value={after} linked />
          </span>
        ))}
      </span>
    </Notice>
  );
}

/** What a reviewer must know before the changes themselves. */
export function RunNotices({ run, role, events, outputs }: Props): ReactNode {
  const waiting = run.status === "planned";
  const options = optionSentences(run.options);
  return (
    <div
      tabIndex={0}
      className="grid shrink-0 grid-cols-1 gap-2 overflow-y-auto border-b bg-surface px-4 py-3 -outline-offset-2 empty:hidden lg:max-h-[32dvh]"
    >
      <Outcome run={run} events={events} outputs={outputs} />
      {waiting &&
        run.findings.map(({ code, severity, address, message, fix }, index) => (
          <Notice key={index} tone={severity === "warning" ? "amber" : "red"}>
            <b className="mr-2 font-semibold text-tone">{FINDING_TITLES[code]}</b>{" "}
            <span className="mr-2 font-mono text-xs font-semibold">{address}</span> {message}{" "}
            <span className="text-muted">{fix}</span>
          </Notice>
        ))}
      {waiting &&
        run.tally.objections.map(({ userId, email, reason }) => (
          <Notice
            key={userId}
            tone="amber"
            action={
              allows(role, "run.dismiss") && (
                <ActionButton action={dismissObjectionAction} input={{ runId: run.id, userId }}>
                  Dismiss
                </ActionButton>
              )
            }
          >
            <b className="font-semibold">{email} requested changes:</b> {reason}
          </Notice>
        ))}
      {waiting && run.undoesEditsOf && (
        <Notice tone="amber">
          These files undo the edits made in the browser for {runLink(run.undoesEditsOf)}. To keep them, download that
          run’s patch and upload again.
        </Notice>
      )}
      {options.length > 0 && <Notice tone="blue">{options.join(" ")}</Notice>}
    </div>
  );
}
