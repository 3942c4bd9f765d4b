import type { ReactNode } from "react";
import { deleteSnapshotAction, restoreSnapshotAction, takeSnapshotAction } from "@/app/actions/history";
import { ActionButton } from "@/components/ui/action-button";
import { Badge } from "@/components/ui/badge";
import { Input } from "@/components/ui/fields";
import { DangerDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { KeepFresh } from "@/components/workspace/keep-fresh";
import { RunDialog } from "@/components/workspace/run-starters";
import { sizeText } from "@/lib/review/size-text";
import type { Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { listSnapshots, type SnapshotView } from "@/lib/server/snapshots/snapshots";
import { SnapshotOrigin } from "./snapshot-origin";
import { VolumeSize } from "./volume-size";

type Props = Readonly<{
  grant: Grant<"workspace.read">;
  address: string;
  /** State has a volume at the address now. Otherwise it had one, or a container with an anonymous one. */
  isPresent: boolean;
}>;

const isUnderWay = ({ status }: SnapshotView): boolean => status === "queued" || status === "taking";

function Restore({ grant, address, isPresent, snapshot }: Props & Readonly<{ snapshot: SnapshotView }>): ReactNode {
  return (
    <RunDialog
      opener="Restore…"
      title="Restore this snapshot"
      description="This plans a run that stops the volume’s containers, keeps what it holds as another snapshot, puts this data in its place, and starts them anew. Like any run, it must be approved first."
      action={restoreSnapshotAction}
      input={{ workspace: grant.workspace.name, snapshotId: snapshot.id }}
      submit="Plan the restore"
    >
      {!isPresent && (
        <Notice tone="blue">
          There is no volume at this address now. Name another of the workspace’s volumes, or revert from History to a
          version that has this one.
        </Notice>
      )}
      <Input
        name="address"
        label="Into the volume"
        defaultValue={isPresent ? address : ""}
        placeholder="docker_volume.data"
        code
        required
      />
    </RunDialog>
  );
}

function Row(props: Props & Readonly<{ snapshot: SnapshotView }>): ReactNode {
  const { grant, snapshot } = props;
  const { status, bytes, createdAt, expiresAt, failure } = snapshot;
  const mayRestore = status === "ready" && allows(grant.role, "workspace.plan") && !grant.workspace.archived;
  const badge = status === "failed" ? <Badge tone="red">failed</Badge> : <Badge tone="blue">being taken</Badge>;
  return (
    <ListRow
      title={<Time label={status === "ready" ? "Taken" : "Begun"} at={createdAt} />}
      badge={status !== "ready" && badge}
      detail={
        <>
          {bytes !== null && `${sizeText(bytes)} · `}
          <SnapshotOrigin snapshot={snapshot} />
          {expiresAt && <Time label=" · expires" at={expiresAt} />}
          {failure && <p className="text-red">{failure}</p>}
        </>
      }
    >
      {mayRestore && <Restore {...props} />}
      {status === "ready" && allows(grant.role, "workspace.snapshot") && (
        <DangerDialog
          opener="Delete…"
          openerLook="quiet"
          title="Delete this snapshot"
          description={`This frees about ${sizeText(bytes ?? 0)} on the host. The data in the snapshot cannot be brought back.`}
          action={deleteSnapshotAction}
          input={{ workspace: grant.workspace.name, snapshotId: snapshot.id }}
          submit="Delete snapshot"
        />
      )}
    </ListRow>
  );
}

export async function SnapshotList(props: Props): Promise<ReactNode> {
  const { grant, address, isPresent } = props;
  const { name: workspace, archived } = grant.workspace;
  const snapshots = await listSnapshots(grant, { address });
  if (!isPresent && snapshots.length === 0) return null;
  const take = isPresent && !archived && allows(grant.role, "workspace.snapshot") && (
    <ActionButton action={takeSnapshotAction} input={{ workspace, address }}>
      Take a snapshot
    </ActionButton>
  );
  return (
    <Section title="Snapshots" description={isPresent && <VolumeSize {...{ workspace, address }} />} actions={take}>
      {snapshots.some(isUnderWay) && <KeepFresh />}
      {snapshots.length === 0 ? (
        <p className="p-4 text-sm text-muted">There is none. A run that erases this volume takes one first.</p>
      ) : (
        <ul aria-label="Snapshots" className="max-h-96 divide-y overflow-y-auto">
          {snapshots.map((snapshot) => (
            <Row key={snapshot.id} {...props} snapshot={snapshot} />
          ))}
        </ul>
      )}
    </Section>
  );
}
