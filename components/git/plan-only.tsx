import type { ReactNode } from "react";
import type { RunPage } from "@/components/run/run-page";
import { Notice } from "@/components/ui/notice";

export function PlanOnlyNotice({ run, events }: RunPage): ReactNode {
  if (!run.planOnly) return null;
  const why = events.find((event) => event.kind === "note")?.note;
  return (
    <Notice tone="blue">
      <b className="font-semibold">This run can never be approved or applied.</b>{" "}
      {why ?? "It only shows what its files would change."}
    </Notice>
  );
}
