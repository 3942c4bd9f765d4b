import { Fragment, type ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { resourcesHref } from "@/components/workspace/links";
import { erasesData } from "@/lib/review/findings/finding";
import { sizeText } from "@/lib/review/size-text";
import type { RunDetails } from "@/lib/server/runs/details";
import { runKinds } from "@/lib/server/runs/kinds";
import type { RunSnapshotsView } from "@/lib/server/snapshots/run-snapshots";
import { SnapshotOrigin } from "./snapshot-origin";

type Props = Readonly<{ run: RunDetails; snapshots: RunSnapshotsView }>;

const VolumeLink = ({ run, address }: Readonly<{ run: RunDetails; address: string }>): ReactNode => (
  <Link href={resourcesHref(run.workspace, { address })} className="link font-mono text-xs">
    {address}
  </Link>
);

function Planned({ run, snapshots: { days } }: Props): ReactNode {
  const { snapshots: scope } = run.options;
  const erasesVolumes = erasesData(run.findings.filter(({ isUploaded }) => !isUploaded));
  if (scope === "none" || (scope !== "replaced" && !erasesVolumes)) return null;
  return (
    <p className="text-sm text-muted">
      {scope === "replaced" &&
        "The apply takes a snapshot of the volumes of each container that it replaces, before the new one starts. "}
      Snapshots are kept for {plural(days, "day")}.
    </p>
  );
}

function Taken({ run, snapshots: { taken } }: Props): ReactNode {
  return (
    <Notice tone="blue">
      This run took {taken.length === 1 ? "a snapshot" : "snapshots"} of{" "}
      {taken.map(({ id, address, bytes, status, expiresAt }, index) => (
        <Fragment key={id}>
          {index > 0 && ", "}
          <VolumeLink {...{ run, address }} /> ({sizeText(bytes ?? 0)},{" "}
          {status === "ready" ? <Time label="expires" at={expiresAt!} /> : status})
        </Fragment>
      ))}
      .
    </Notice>
  );
}

/** Which snapshots a run restores, and which it will take or has taken. */
export function SnapshotNotice(props: Props): ReactNode {
  const { run, snapshots } = props;
  const isWaiting = run.status === "planned" && runKinds[run.kind].appliedHere;
  const verb = run.status === "applied" ? "restored" : isWaiting || run.status === "applying" ? "restores" : undefined;
  return (
    <>
      {verb &&
        snapshots.restored.map((snapshot) => (
          <Notice key={snapshot.into} tone="blue">
            This run {verb} <VolumeLink run={run} address={snapshot.into} /> from the snapshot
            {snapshot.address !== snapshot.into && ` of ${snapshot.address}`} that was{" "}
            <Time label="taken" at={snapshot.createdAt} />, <SnapshotOrigin snapshot={snapshot} />.
          </Notice>
        ))}
      {isWaiting && <Planned {...props} />}
      {snapshots.taken.length > 0 && <Taken {...props} />}
    </>
  );
}
