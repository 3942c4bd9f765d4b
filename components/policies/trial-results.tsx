import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { plural } from "@/components/ui/plural";
import type { Trial, TrialOutcome } from "@/lib/server/policies/trials";
import { LevelBadge } from "./level-badge";

function Outcome({ workspace, run, count, blocks, findings, failure }: TrialOutcome): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-1 px-3 py-2 text-sm wrap-anywhere">
      <div className="flex flex-wrap items-center gap-2">
        <span className="font-medium">{run ? `${workspace} › Run ${run.number}` : workspace}</span>
        <span className="min-w-0 flex-1 truncate text-muted">{run?.message}</span>
        {blocks > 0 && <LevelBadge blocks>{plural(blocks, "block")}</LevelBadge>}
        {count > blocks && <LevelBadge blocks={false}>{plural(count - blocks, "warning")}</LevelBadge>}
        {count === 0 && !failure && (
          <Badge tone="green">
            <Check /> Passes
          </Badge>
        )}
      </div>
      {failure && <p className="text-red">It could not be read. {failure}</p>}
      {findings.map(({ rule, address, message }, index) => (
        <p key={index}>
          <span className="font-mono text-xs">
            <span className="text-muted">{rule}</span> <b className="font-semibold">{address}</b>
          </span>{" "}
          {message}
        </p>
      ))}
      {count > findings.length && <p className="text-muted">And {count - findings.length} more.</p>}
    </li>
  );
}

function Outcomes({
  title,
  outcomes,
  none,
}: Readonly<{ title: string; outcomes: Trial["runs"]; none: string }>): ReactNode {
  return (
    <div className="min-w-0">
      <h3 className="mb-1 text-sm font-semibold">{title}</h3>
      {outcomes.length === 0 && <p className="text-sm text-muted">{none}</p>}
      <ul aria-label={title} className="divide-y rounded-md border empty:hidden">
        {outcomes.map((outcome) => (
          <Outcome key={outcome.run?.id ?? outcome.workspace} {...outcome} />
        ))}
      </ul>
    </div>
  );
}

export function TrialResults({ trial: { runs, applied, untried } }: Readonly<{ trial: Trial }>): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
      <Outcomes title="Recent runs" outcomes={runs} none="No run with changes has been planned there lately." />
      <Outcomes title="What is applied now" outcomes={applied} none="Nothing is applied there." />
      {untried > 0 && (
        <p className="text-sm text-muted lg:col-start-2">
          {plural(untried, "more workspace")} went untried. To see all, save the rules at warn, and open Policies.
        </p>
      )}
    </div>
  );
}
