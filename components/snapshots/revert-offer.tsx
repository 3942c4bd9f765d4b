import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/fields";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { sizeText } from "@/lib/review/size-text";
import type { Grant } from "@/lib/server/access/authorize";
import { snapshotsForRevert } from "@/lib/server/snapshots/restore-runs";
import { SnapshotOrigin } from "./snapshot-origin";

/** The fields of a revert's form that choose snapshots. Only a volume that is gone has nothing to lose by one. */
export async function RevertOffer({
  grant,
  serial,
}: Readonly<{ grant: Grant<"workspace.read">; serial: number }>): Promise<ReactNode> {
  const offered = await snapshotsForRevert(grant, serial);
  if (offered.length === 0)
    return (
      <Notice tone="amber">
        Volume data does not come back, as there is no snapshot from that time. A volume keeps what it holds now, and
        one that was destroyed is made empty.
      </Notice>
    );
  return (
    <>
      {offered.map((snapshot) => (
        <Checkbox
          key={snapshot.id}
          name="snapshotIds"
          value={snapshot.id}
          defaultChecked={snapshot.isGone}
          label={`Restore ${snapshot.address}`}
          hint={
            <>
              {sizeText(snapshot.bytes ?? 0)}, <Time label="taken" at={snapshot.createdAt} />,{" "}
              <SnapshotOrigin snapshot={snapshot} />.
              {snapshot.serial !== serial && (
                <b className="font-semibold">
                  {" "}
                  It holds the data of version {snapshot.serial}, as there is none of version {serial}.
                </b>
              )}
            </>
          }
        />
      ))}
      <Notice tone="blue">
        What a restore overwrites is kept as another snapshot. Any other volume keeps what it holds now, or is made
        empty if it was destroyed.
      </Notice>
    </>
  );
}
