import type { ReactNode } from "react";
import type { RunPage } from "@/components/run/run-page";
import { Notice } from "@/components/ui/notice";
import { shortId } from "@/lib/server/git/origin";

export function PlanOnlyNotice({ run, events, lineage }: RunPage): ReactNode {
  if (!run.planOnly) return null;
  const { pullRequest, branch } = lineage.git ?? {};
  const why = pullRequest
    ? `It shows what merging would do, with ${branch} at ${shortId(pullRequest.base)}. The merge gets a run of its own.`
    : events.find((event) => event.kind === "note")?.note;
  return (
    <Notice tone="blue">
      <b className="font-semibold">This run can never be approved or applied.</b>{" "}
      {why ?? "It only shows what its files would change."}
    </Notice>
  );
}
