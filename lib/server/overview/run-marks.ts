import type { Prisma } from "@/lib/server/database/generated/client";
import { type Undoing, undoingOf } from "@/lib/server/runs/listing";

export const runMark = {
  id: true,
  workspaceId: true,
  number: true,
  status: true,
  approvedBy: true,
  undo: true,
} as const;

type Stored = Prisma.RunGetPayload<{ select: typeof runMark }>;

/** Enough of a run for a link and a status badge. */
export type RunMark = Readonly<Omit<Stored, "undo">> & Undoing;

export const toRunMark = ({ undo, ...run }: Stored): RunMark => ({ ...run, ...undoingOf(undo) });
