import { z } from "zod";
import type { RunningImages } from "@/lib/review/images/running";

const address = z.string().trim().min(1, "Give an address.").max(2000);

export const restoreSchema = z.object({ snapshotId: z.string().max(100), address });

const restores = z.array(restoreSchema).max(200).readonly();

export const revertSchema = z.object({
  kind: z.literal("revert"),
  serial: z.int32().min(1),
  restores: restores.optional(),
});

/** `path` is the state file's, in the run's upload. */
export const moveInSchema = z.object({ kind: z.literal("move-in"), path: z.string().max(1024) });

export const addressEditSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("move"), address, to: address }),
  z.object({ kind: z.literal("forget"), address }),
]);

/** Only Plandock sets `isUnedited`, on a run whose files and variables it took from that version itself. */
export type Revert = z.output<typeof revertSchema> & Readonly<{ isUnedited?: true }>;

/** An operation that writes state, and asks nothing of a host. */
export type StateEdit = z.output<typeof moveInSchema | typeof addressEditSchema>;

/** The workspace, version and run that a release is taken from, with the image that each resource had there. */
export type Promotion = RunningImages &
  Readonly<{ kind: "promotion"; workspaceId: string; serial: number; runId: string }>;

export type Operation =
  Revert | StateEdit | Promotion | Readonly<{ kind: "restore"; restores: z.output<typeof restores> }>;

export const isStateEdit = (operation: Operation): operation is StateEdit =>
  ["move-in", "move", "forget"].includes(operation.kind);
