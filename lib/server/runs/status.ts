import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Run, RunStatus } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { wakeForgeOf } from "@/lib/server/forges/wake";
import { queueNotifications } from "@/lib/server/notifications/queue";
import { recordEvents } from "./events";
import { kindIs } from "./kinds";
import { nameState } from "./state-names";

export type Move =
  | "start"
  | "propose"
  | "preview"
  | "finish"
  | "fail"
  | "apply"
  | "discard"
  | "supersede"
  | "outdate"
  | "cancel"
  | "release";

const transitions: Partial<Record<RunStatus, Partial<Record<Move, RunStatus>>>> = {
  queued: { start: "planning", discard: "discarded", supersede: "stale" },
  planning: {
    propose: "planned",
    preview: "previewed",
    finish: "unchanged",
    fail: "failed",
    discard: "discarded",
    supersede: "stale",
  },
  planned: { apply: "applying", release: "approved", discard: "discarded", supersede: "stale" },
  applying: { finish: "applied", fail: "failed", cancel: "stopping", outdate: "stale" },
  stopping: { finish: "applied", fail: "failed", cancel: "canceled", outdate: "stale" },
};

export const nextStatus = ({ status }: Pick<Run, "status">, move: Move): RunStatus | undefined =>
  transitions[status]?.[move];

export const hasEnded = ({ status }: Pick<Run, "status">): boolean => !transitions[status];

type Details = Readonly<{ by?: string; note?: string; data?: Prisma.RunUpdateManyMutationInput }>;

/** The only way that a run's status changes. It refuses if someone else changed it first. */
export async function advance(
  tx: Transaction,
  run: Pick<Run, "id" | "status">,
  move: Move,
  { by, note, data }: Details = {},
): Promise<void> {
  const status =
    nextStatus(run, move) ?? refuse("conflict", `It is too late for that: this run ${nameState(run).phrase}.`);
  const { count } = await tx.run.updateMany({ where: { id: run.id, status: run.status }, data: { ...data, status } });
  if (count === 0) refuse("conflict", "This run has just changed. Reload to see how.");
  if (hasEnded({ status })) await tx.fullPlan.deleteMany({ where: { runId: run.id } });
  if (status === "planned" || hasEnded({ status })) await tx.queuedJob.deleteMany({ where: { runId: run.id } });
  await recordEvents(tx, run.id, [{ kind: "status", status, by, note }]);
  await queueNotifications(tx, run.id, status);
  await wakeForgeOf(tx, run.id);
}

/** Call it with any change to what a plan reads. `what` finishes the sentence "Since this plan was made, …". */
export async function outdatePlans(tx: Transaction, workspaceId: string, what: string): Promise<void> {
  await tx.workspace.update({ where: { id: workspaceId }, data: { revision: { increment: 1 } } });
  for (const run of await tx.run.findMany({ where: { workspaceId, status: "planned", ...kindIs("plannedHere") } })) {
    await advance(tx, run, "supersede", { note: `Since this plan was made, ${what}.` });
  }
}
