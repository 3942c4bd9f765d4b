import { CircleCheck, CircleX, Eye, LoaderCircle, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Place } from "@/components/review/use-place";
import { Address } from "@/components/run/addresses";
import { OutputLinks } from "@/components/run/output-links";
import { type Condition, conditionsOf, failuresOf } from "@/components/run/progress";
import type { RunPage } from "@/components/run/run-page";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { Countdown } from "@/components/ui/time";
import type { ApplyStage } from "@/lib/engine/types";

const SHOWN_CONDITIONS = 30;

const STAGES: Record<ApplyStage, readonly [title: string, detail: string]> = {
  prepare: ["Preparing.", "Nothing that runs has been touched."],
  change: ["Making the changes.", ""],
  watch: [
    "Watching the release.",
    "It is kept once every new container has stayed well. A restart starts its time again.",
  ],
  finish: ["Finishing.", "The old objects are being deleted."],
  undo: ["Undoing the run.", "What ran before is being put back, and then watched."],
};

function ConditionBadge({
  condition: { status, verdict, secondsLeft, at },
}: Readonly<{ condition: Condition }>): ReactNode {
  if (verdict === "well")
    return (
      <Badge tone="green">
        <CircleCheck />
        well
      </Badge>
    );
  if (verdict === "failed")
    return (
      <Badge tone="red">
        <CircleX />
        {status}
      </Badge>
    );
  if (status === "restarting")
    return (
      <Badge tone="amber">
        <RotateCw />
        restarting
      </Badge>
    );
  if (secondsLeft === undefined)
    return (
      <Badge>
        <LoaderCircle className="animate-spin" />
        starting
      </Badge>
    );
  return (
    <Badge tone="blue">
      <Eye />
      <span>
        running, <Countdown from={at} seconds={secondsLeft} /> left
      </span>
    </Badge>
  );
}

const isSteady = ({ status }: Condition): number => Number(status === "running");

/** Where an apply stands, and during its watch how each container is doing. */
export function StageNotice({ run, events, outputs, place }: RunPage & Readonly<{ place: Place }>): ReactNode {
  if (!run.stage) return null;
  const [title, detail] = STAGES[run.stage];
  const all = conditionsOf(events);
  const conditions = all.length > SHOWN_CONDITIONS ? all.toSorted((a, b) => isSteady(a) - isSteady(b)) : all;
  const decided = run.progress?.decided;
  const failed = run.stage === "undo" ? failuresOf(events) : [];
  return (
    <Notice tone={run.stage === "undo" ? "amber" : "blue"}>
      <p className="wrap-anywhere">
        <b className="font-semibold">{title}</b> {detail}{" "}
        {failed.length > 0 && `${failed[0]}${failed.length > 1 ? ` and ${failed.length - 1} more` : ""} failed. `}
        {decided && `${decided.by} chose to ${decided.decision} it now.`}
      </p>
      <ul
        aria-label="Watched containers"
        className="mt-1.5 grid grid-cols-1 gap-x-8 gap-y-0.5 empty:hidden md:grid-cols-2 xl:grid-cols-3"
      >
        {conditions.slice(0, SHOWN_CONDITIONS).map((condition) => (
          <li key={condition.address} className="flex flex-wrap items-center justify-between gap-x-2">
            <Address address={condition.address} place={place} />
            <span className="ml-auto">
              <ConditionBadge condition={condition} />
            </span>
          </li>
        ))}
        {all.length > SHOWN_CONDITIONS && <li className="text-muted">and {all.length - SHOWN_CONDITIONS} more</li>}
      </ul>
      {run.stage === "watch" && (
        <p className="mt-1.5 flex flex-wrap gap-x-4 empty:hidden">
          <OutputLinks outputs={outputs} />
        </p>
      )}
    </Notice>
  );
}
