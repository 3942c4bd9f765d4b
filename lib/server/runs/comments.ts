import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { Comment, Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { recordEvents } from "./events";
import { fileHashes } from "./files";
import { replacedRuns, type RunLink } from "./lineage";

/** A `removed` line is one of the file as it was last applied. */
export type FileLine = Readonly<{ file: string; line: number; removed?: boolean }>;

/** `hash` is that of the file, whose lines a later run may have moved. */
export type CommentedLine = FileLine & Readonly<{ hash: string }>;

export type Thread = Readonly<{
  id: number;
  /** Null for a thread about the whole run. */
  address: string | null;
  /** It is outdated if the file has been edited since. */
  line?: FileLine & Readonly<{ isOutdated: boolean }>;
  resolvedBy: string | null;
  /** Set if the thread began on a run that this one replaces. */
  startedOn?: RunLink;
  comments: readonly Readonly<{ id: number; by: string; at: string; text: string }>[];
}>;

const subjectOf = ({ address, line }: Partial<Pick<Comment, "address" | "line">>): string | undefined =>
  line ? `${line.file}:${line.line}` : (address ?? undefined);

/** A conversation goes on when a run is planned again. */
const runsInConversation = async (run: Run): Promise<string[]> =>
  [run, ...(await replacedRuns(run))].map(({ id }) => id);

const findThread = async (run: Run, id: number): Promise<Comment> =>
  (await db().comment.findUnique({ where: { id, threadId: null, runId: { in: await runsInConversation(run) } } })) ??
  refuse("not-found", "There is no such comment.");

async function hashLookup(grant: Parameters<typeof fileHashes>[0]): Promise<(line: FileLine) => string | undefined> {
  const { now, then } = await fileHashes(grant);
  return ({ file, removed }) => (removed ? then : now).get(file);
}

export async function listThreads(grant: Grant<"run.read">): Promise<Thread[]> {
  const { run } = grant;
  const firsts = await db().comment.findMany({
    where: { threadId: null, runId: { in: await runsInConversation(run) } },
    include: { replies: { orderBy: { id: "asc" } }, run: { select: { id: true, number: true } } },
    orderBy: { id: "asc" },
  });
  const hashOf = firsts.some(({ line }) => line) ? await hashLookup(grant) : undefined;
  const viewLine = ({ hash, ...line }: CommentedLine): Thread["line"] => ({
    ...line,
    isOutdated: hash !== hashOf?.(line),
  });
  return firsts.map((first) => ({
    id: first.id,
    address: first.address,
    line: first.line ? viewLine(first.line) : undefined,
    resolvedBy: first.resolvedBy,
    startedOn: first.runId === run.id ? undefined : first.run,
    comments: [first, ...first.replies].map(({ id, by, at, text }) => ({ id, by, text, at: at.toISOString() })),
  }));
}

type NewComment = Readonly<{ text: string; address?: string; line?: FileLine; threadId?: number }>;

export async function addComment(
  grant: Grant<"run.comment">,
  { text, address, threadId, line: place }: NewComment,
): Promise<void> {
  const { run, actor } = grant;
  if (threadId !== undefined) await findThread(run, threadId);
  const line = place && {
    ...place,
    hash: (await hashLookup(grant))(place) ?? refuse("not-found", `This run has no file ${place.file}.`),
  };
  await transaction(async (tx) => {
    await tx.comment.create({ data: { runId: run.id, by: actor.email, text, address, line, threadId } });
    await recordEvents(tx, run.id, [{ kind: "comment", by: actor.email, note: text }]);
    await audit(tx, grant, "run.comment", subjectOf({ address, line }));
  });
}

export async function resolveThread(
  grant: Grant<"run.comment">,
  { threadId, resolved }: Readonly<{ threadId: number; resolved: boolean }>,
): Promise<void> {
  const { run, actor } = grant;
  const thread = await findThread(run, threadId);
  const note = `${resolved ? "Resolved" : "Reopened"} a comment on ${subjectOf(thread) ?? "the run"}.`;
  await transaction(async (tx) => {
    await tx.comment.update({ where: { id: thread.id }, data: { resolvedBy: resolved ? actor.email : null } });
    await recordEvents(tx, run.id, [{ kind: "note", by: actor.email, note }]);
    await audit(tx, grant, "run.comment", note);
  });
}
