import { MessageSquare, TriangleAlert } from "lucide-react";
import { useRouter } from "next/navigation";
import { toast } from "sonner";
import { planPartAction } from "@/app/actions/reviews";
import { dataOf, useTask } from "@/components/hooks/use-task";
import type { Extras } from "@/components/review/change";
import type { Place } from "@/components/review/use-place";
import { Diagnostics } from "@/components/source/diagnostics";
import { Badge } from "@/components/ui/badge";
import { MenuItem } from "@/components/ui/menu";
import { groupBy } from "@/lib/collections/maps";
import type { Entry } from "@/lib/review/diff/outline";
import { allows } from "@/lib/server/access/permissions";
import { runKinds } from "@/lib/server/runs/kinds";
import type { Narrowing } from "@/lib/server/runs/narrow";
import { titleOf, toneOf } from "./finding-looks";
import { belowTheLead } from "./notices/undo-notice";
import { withoutDeposed } from "./progress";
import type { RunPage } from "./run-page";

/** What a run adds to each change in the list: its findings, errors and comments, and what can be done with it. */
export function useExtras({ run, role, threads }: RunPage, place: Place): (entries: readonly Entry[]) => Extras {
  const router = useRouter();
  const task = useTask({ refresh: false, onError: toast.error });
  const planPart = (narrowing: Narrowing): void =>
    task.run(async () => router.push(`/runs/${(await dataOf(planPartAction({ runId: run.id, ...narrowing }))).id}`));
  const mayNarrow =
    runKinds[run.kind].plannedHere &&
    allows(role, "run.plan-again") &&
    ["planned", "previewed", "stale", "discarded"].includes(run.status);

  return (entries) => {
    const [{ key, block, section }] = entries;
    const keys = new Set(entries.map(({ key }) => key));
    const isAbout = ({ address }: Readonly<{ address?: string | null }>): boolean =>
      keys.has(address ?? "") || address === block;
    const findings = groupBy(run.findings.filter(isAbout), ({ code }) => code);
    const diagnostics = belowTheLead(run).filter(({ address }) => keys.has(address ?? ""));
    const open = threads.filter((thread) => isAbout(thread) && !thread.resolvedBy);
    const address = withoutDeposed(key);
    return {
      badges: Array.from(findings, ([code, [finding]]) => (
        <Badge key={code} tone={toneOf(finding)}>
          <TriangleAlert />
          {titleOf(finding)}
        </Badge>
      )),
      body: (
        <>
          {diagnostics.length > 0 && <Diagnostics diagnostics={diagnostics} />}
          {open.map(({ id, address, comments: [first, ...replies] }) => (
            <button
              key={id}
              type="button"
              onClick={() => place.select(address ?? key, "comments")}
              className="flex items-center gap-2 rounded-md border bg-surface px-2 py-1 text-sm hover:bg-subtle"
            >
              <MessageSquare className="text-muted" />
              <span className="truncate">
                <b className="font-semibold">{first.by}</b> {first.text}
              </span>
              {replies.length > 0 && <span className="ml-auto shrink-0 text-muted">and {replies.length} more</span>}
            </button>
          ))}
        </>
      ),
      menuItems: (
        <>
          {allows(role, "run.comment") && (
            <MenuItem onSelect={() => place.select(key, "comments")}>Comment on it</MenuItem>
          )}
          {mayNarrow && section !== "outputs" && (
            <>
              {run.options.targets.length === 0 && (
                <MenuItem onSelect={() => planPart({ address, keep: "others" })}>Plan again without it</MenuItem>
              )}
              <MenuItem onSelect={() => planPart({ address, keep: "only" })}>Plan again with only it</MenuItem>
            </>
          )}
        </>
      ),
    };
  };
}
