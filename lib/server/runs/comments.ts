import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { Comment, Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { recordEvents } from "./events";
import { replacedRuns, type RunLink } from "./lineage";

export type Thread = Readonly<{
  id: number;
  /** Null for a thread about the whole run. */
  address: string | null;
  resolvedBy: string | null;
  /** Set if the thread began on a run that this one replaces. */
  startedOn?: RunLink;
  comments: readonly Readonly<{ id: number; by: string; at: string; text: string }>[];
}>;

/** A conversation goes on when a run is planned again. */
const runsInConversation = async (run: Run): Promise<string[]> =>
  [run, ...(await replacedRuns(run))].map(({ id }) => id);

const findThread = async (run: Run, id: number): Promise<Comment> =>
  (await db().comment.findUnique({ where: { id, threadId: null, runId: { in: await runsInConversation(run) } } })) ??
  refuse("not-found", "There is no such comment.");

export async function listThreads({ run }: Grant<"run.read">): Promise<Thread[]> {
  const firsts = await db().comment.findMany({
    where: { threadId: null, runId: { in: await runsInConversation(run) } },
    include: { replies: { orderBy: { id: "asc" } }, run: { select: { id: true, number: true } } },
    orderBy: { id: "asc" },
  });
  return firsts.map((first) => ({
    id: first.id,
    address: first.address,
    resolvedBy: first.resolvedBy,
    startedOn: first.runId === run.id ? undefined : first.run,
    comments: [first, ...first.replies].map(({ id, by, at, text }) => ({ id, by, text, at: at.toISOString() })),
  }));
}

export async function addComment(
  grant: Grant<"run.comment">,
  { text, address, threadId }: Readonly<{ text: string; address?: string; threadId?: number }>,
): Promise<void> {
  const { run, actor } = grant;
  if (threadId !== undefined) await findThread(run, threadId);
  await transaction(async (tx) => {
    await tx.comment.create({ data: { runId: run.id, by: actor.email, text, address, threadId } });
    await recordEvents(tx, run.id, [{ kind: "comment", by: actor.email, note: text }]);
    await audit(tx, grant, "run.comment", address);
  });
}

export async function resolveThread(
  grant: Grant<"run.comment">,
  { threadId, resolved }: Readonly<{ threadId: number; resolved: boolean }>,
): Promise<void> {
  const { run, actor } = grant;
  const { id, address } = await findThread(run, threadId);
  const note = `${resolved ? "Resolved" : "Reopened"} a comment on ${address ?? "the run"}.`;
  await transaction(async (tx) => {
    await tx.comment.update({ where: { id }, data: { resolvedBy: resolved ? actor.email : null } });
    await recordEvents(tx, run.id, [{ kind: "note", by: actor.email, note }]);
    await audit(tx, grant, "run.comment", note);
  });
}
