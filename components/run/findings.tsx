"use client";
import type { ReactNode } from "react";
import { planWithMovesAction } from "@/app/actions/reviews";
import { useToggles } from "@/components/hooks/use-toggles";
import { RuleNotice } from "@/components/policies/rule-notice";
import type { Place } from "@/components/review/use-place";
import { LineLink } from "@/components/source/line-link";
import { Notice } from "@/components/ui/notice";
import { RunButton } from "@/components/workspace/run-starters";
import type { Finding } from "@/lib/review/findings/finding";
import { allows } from "@/lib/server/access/permissions";
import { runKinds } from "@/lib/server/runs/kinds";
import { titleOf, toneOf } from "./finding-looks";
import type { RunPage } from "./run-page";

type Props = Pick<RunPage, "run" | "role"> & Readonly<{ place: Place }>;

const SHOWN_OF_A_KIND = 3;

function Said({ finding, withFix, place }: Readonly<{ finding: Finding; withFix: boolean; place: Place }>): ReactNode {
  const { code, address, message, location, fix } = finding;
  return (
    <li>
      {address && (
        <button
          type="button"
          onClick={() => place.select(address, "changes")}
          className="mr-1 text-left font-mono text-xs font-semibold hover:underline"
        >
          {address}
        </button>
      )}{" "}
      {message} {withFix && code !== "rename" && <span className="text-muted">{fix} </span>}
      {location && <LineLink line={location} onClick={place.showSource} />}
      {code === "rename" && (
        <details>
          <summary className="text-muted">The moved blocks</summary>
          <pre className="my-1 w-fit rounded border bg-surface px-2 py-1 font-mono text-xs whitespace-pre-wrap">
            {fix.trim()}
          </pre>
        </details>
      )}
    </li>
  );
}

/** One notice for each kind of finding, and for each rule, worst first. */
export function Findings({ run, role, place }: Props): ReactNode {
  const [opened, toggle] = useToggles<string>();
  const kindOf = (finding: Finding): string => `${finding.severity} ${finding.rule ?? titleOf(finding)}`;
  return Array.from(new Set(run.findings.map(kindOf)), (kind) => {
    const all = run.findings.filter((finding) => kindOf(finding) === kind);
    const shown = opened.has(kind) ? all : all.slice(0, SHOWN_OF_A_KIND);
    const mend = all[0].moves && runKinds[run.kind].plannedHere && allows(role, "run.plan-again") && (
      <RunButton action={planWithMovesAction} input={{ runId: run.id }}>
        Plan with these moves
      </RunButton>
    );
    const list = (
      <ul aria-label={all[0].rule ?? titleOf(all[0])} className="grid min-w-0 grid-cols-1 gap-1">
        {shown.map((finding, index) => (
          <Said key={index} {...{ finding, place }} withFix={finding.fix !== shown[index + 1]?.fix} />
        ))}
        {all.length > SHOWN_OF_A_KIND && (
          <li>
            <button type="button" aria-expanded={opened.has(kind)} onClick={() => toggle(kind)} className="link">
              {opened.has(kind) ? "Show fewer" : `Show ${all.length - SHOWN_OF_A_KIND} more`}
            </button>
          </li>
        )}
      </ul>
    );
    if (all[0].rule)
      return (
        <RuleNotice key={kind} {...{ run, role }} findings={all}>
          {list}
        </RuleNotice>
      );
    return (
      <Notice key={kind} tone={toneOf(all[0])} action={mend}>
        <div className="flex gap-x-3 max-sm:flex-col">
          <b className="shrink-0 font-semibold text-tone">{titleOf(all[0])}</b>
          {list}
        </div>
      </Notice>
    );
  });
}
