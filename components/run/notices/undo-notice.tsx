import { CircleCheck, CircleHelp, CircleX, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Place } from "@/components/review/use-place";
import { Address, Addresses } from "@/components/run/addresses";
import { purgeOf } from "@/components/run/purge";
import type { RunPage } from "@/components/run/run-page";
import { Diagnostics } from "@/components/source/diagnostics";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/link";
import type { Undone, UndoReport } from "@/lib/engine/release/undo-report";
import { allows } from "@/lib/server/access/permissions";
import type { RunDetails } from "@/lib/server/runs/details";

const SHOWN_QUIETLY = 12;

const OUTCOMES: Record<Undone["outcome"], string> = {
  restored: "put back",
  remade: "made again",
  removed: "removed",
  kept: "kept",
  gone: "stays deleted",
  failed: "not put back",
};

const QUIET = { restored: "Also put back:", remade: "Made again:", removed: "Removed:" } as const;

/** After an undo the errors lead the page, so the list of changes does not repeat them. */
export const belowTheLead = ({ undo, diagnostics }: RunDetails): RunDetails["diagnostics"] =>
  undo ? diagnostics.filter(({ severity }) => severity !== "error") : diagnostics;

function titleOf({ cause, isWhole }: UndoReport, { events }: RunPage): string {
  const decider = events.find((event) => event.kind === "decision")?.by;
  const what = {
    failure: "The release failed",
    request: `${decider} called the release off`,
    stop: "The apply was stopped before the end of its watch",
    crash: "The apply was cut off before the end of its watch",
  }[cause];
  return `${what}, and ${isWhole ? "it was undone" : "it could only partly be undone"}.`;
}

function Health({ undone: { outcome, runs, isWell } }: Readonly<{ undone: Undone }>): ReactNode {
  if (!runs)
    return (
      outcome === "failed" && (
        <Badge>
          <CircleHelp />
          not known
        </Badge>
      )
    );
  const state = isWell ? "well" : "not well";
  return (
    <Badge tone={isWell && runs === "old" ? "green" : "red"}>
      {isWell && runs === "old" ? <CircleCheck /> : <CircleX />}
      {runs === "none" ? "not running" : outcome === "failed" ? `the ${runs} one runs, ${state}` : state}
    </Badge>
  );
}

function downtimeOf({ outcome, downSeconds }: Undone): string {
  if (outcome !== "restored" && outcome !== "remade") return "";
  return downSeconds === undefined ? ", never stopped" : `, down for ${downSeconds} s`;
}

function Objects({ objects, place }: Pick<UndoReport, "objects"> & Readonly<{ place: Place }>): ReactNode {
  const isQuiet = ({ outcome, runs, left }: Undone): boolean => outcome in QUIET && !runs && !left;
  const isWrong = ({ outcome, isWell }: Undone): number => Number(outcome === "failed" || isWell === false);
  return (
    <ul aria-label="What the undo did" className="divide-y self-start rounded-md border text-sm empty:hidden">
      {objects
        .filter((one) => !isQuiet(one))
        .sort((a, b) => isWrong(b) - isWrong(a))
        .map((undone) => (
          <li key={undone.key} className="flex flex-wrap items-center gap-x-3 px-3 py-1 max-sm:pb-2">
            <span className="mr-auto max-sm:basis-full">
              <Address address={undone.key} place={place} />
            </span>
            <span className="text-muted max-sm:flex-1">
              {OUTCOMES[undone.outcome]}
              {undone.runs && downtimeOf(undone)}
              {undone.why && `, as ${undone.why}`}
              {undone.trouble && `; it ${undone.trouble}`}
            </span>
            <Health undone={undone} />
            {undone.left && <p className="min-w-0 basis-full text-muted wrap-anywhere">{undone.left}</p>}
          </li>
        ))}
      {Object.entries(QUIET).map(([outcome, label]) => {
        const keys = objects.filter((one) => isQuiet(one) && one.outcome === outcome).map(({ key }) => key);
        return (
          keys.length > 0 && (
            <li key={outcome} className="flex flex-wrap items-center gap-x-3 px-3 py-1 text-muted">
              {label} <Addresses named={{ count: keys.length, some: keys.slice(0, SHOWN_QUIETLY) }} place={place} />
            </li>
          )
        );
      })}
    </ul>
  );
}

/** What failed and why, and beside it what runs now. */
export function UndoNotice({
  undo,
  place,
  ...page
}: RunPage & Readonly<{ undo: UndoReport; place: Place }>): ReactNode {
  const { run, role, events } = page;
  const errors = run.diagnostics
    .filter(({ severity, code }) => severity === "error" && code !== "undone")
    // What a container printed says more than the first line of its block.
    .map((error) => (error.log ? { ...error, quote: undefined } : error));
  return (
    <section className="grid grid-cols-1 gap-x-4 gap-y-2 lg:grid-cols-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 lg:col-span-2">
        <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
          <h2 className="flex gap-2 font-semibold">
            <Undo2 className="mt-0.5 text-red" />
            {titleOf(undo, page)}
          </h2>
          <p className="pl-6 text-sm text-muted">
            {undo.isWhole
              ? "The workspace keeps the files and variables that it had before."
              : "State says what is there now. Mend what the errors name, and plan again."}
          </p>
        </div>
        {allows(role, "run.plan-again") && !purgeOf(events) && (
          <ButtonLink href={`/workspaces/${run.workspace}/new?from=${run.id}`} look="primary">
            Fix it in the editor
          </ButtonLink>
        )}
      </div>
      {errors.length > 0 && (
        <div>
          <Diagnostics diagnostics={errors} />
        </div>
      )}
      <Objects objects={undo.objects} place={place} />
    </section>
  );
}
