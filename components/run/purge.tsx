"use client";
import type { ReactNode } from "react";
import { purgeRunAction } from "@/app/actions/runs";
import { FormDialog } from "@/components/ui/form-dialog";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { RunEvent } from "@/lib/server/runs/events";
import type { RunPage } from "./run-page";

export const purgeOf = (events: readonly RunEvent[]): Extract<RunEvent, { kind: "purge" }> | undefined =>
  events.find((event) => event.kind === "purge");

export function PurgeButton({ run }: Pick<RunPage, "run">): ReactNode {
  return (
    <FormDialog
      opener="Purge"
      openerLook="quiet"
      title={`Purge run ${run.number}?`}
      description="This is for a secret that was uploaded by mistake. It cannot be undone."
      action={purgeRunAction}
      input={{ runId: run.id }}
      submit="Purge files and values"
      look="danger"
    >
      <ul className="grid list-disc gap-1 pl-5">
        <li>The run’s files, variables, errors and the values in its plan are erased.</li>
        {run.status === "planned" && <li>The run is discarded.</li>}
        {run.serial !== null && (
          <li>
            What it put in state is masked in later versions and runs, and no one can revert to version {run.serial}.
            The encrypted state still holds it.
          </li>
        )}
        <li>Other runs with the same files or values keep them. You will see which.</li>
        <li>Backups keep their copy, and people may have read it. Change the secret too.</li>
      </ul>
    </FormDialog>
  );
}

export function PurgeNotice({ events }: RunPage): ReactNode {
  const purge = purgeOf(events);
  return (
    purge && (
      <Notice tone="amber">
        <b className="font-semibold">{purge.by} purged this run’s files and values.</b>
        {purge.elsewhere.length > 0 && (
          <>
            {" "}
            These were in other runs too. If one of them holds the secret, purge those runs as well:
            <ul className="mt-1 list-disc pl-5">
              {purge.elsewhere.map((line) => (
                <li key={line}>{line}</li>
              ))}
            </ul>
          </>
        )}
      </Notice>
    )
  );
}

export function PrunedNotice({ run }: RunPage): ReactNode {
  return (
    run.prunedAt && (
      <Notice>
        <b className="font-semibold">
          <Time label="Retention deleted this run’s files and log" at={run.prunedAt} />.
        </b>{" "}
        It was never applied. Its {run.digest ? "plan" : "errors"} and comments stay. To plan it again, upload the files
        anew.
      </Notice>
    )
  );
}
