/** Why a snapshot was taken: its volume was erased, a container that mounts it was replaced, or a person asked. */
export type SnapshotReason = "erased" | "replaced" | "asked";

/** Which volumes a run takes snapshots of: those that it erases, those of the containers that it replaces too, or none. */
export const snapshotScopes = ["erased", "replaced", "none"] as const;
export type SnapshotScope = (typeof snapshotScopes)[number];

/** A snapshot, and the address of the volume that is to get its data. */
export type Restore = Readonly<{ snapshotId: string; address: string }>;

/** What an apply needs to know of snapshots. `taken` are those that an earlier attempt at it took of what it erased. */
export type RunSnapshots = Readonly<{ scope: SnapshotScope; restores: readonly Restore[]; taken: readonly Restore[] }>;

/** `key` is that of the volume's record, or for an anonymous volume that of its container. */
export type NewSnapshot = Readonly<{ hostId: string; key: string; reason: SnapshotReason }>;

/** What an apply tells the worker. A snapshot is on record before the host has any of it, so none is ever lost track of. */
export type SnapshotRecorder = {
  beginSnapshot(snapshot: NewSnapshot): Promise<string>;
  finishSnapshot(id: string, bytes: number): Promise<void>;
};
