// Which of our people wrote the files of a commit's run: by a commit's email, or by an account on the forge.
import { plandock } from "@/lib/server/access/authorize";
import type { Transaction } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { recordEvents } from "@/lib/server/runs/events";
import type { GitOrigin } from "./origin";

/** The address that a forge gives to someone who keeps their own private, such as `7+kim@users.noreply.github.com`. */
const PRIVATE_EMAIL = /^(?:\d+[+-])?([^@]+)@(?:users\.)?noreply\./;

/**
 * The logins of those whose pull requests the files bring. The forge may not have told of a merge yet, so one also
 * counts if its commit is among the branch's, or if its preview had these very files.
 */
async function pullRequestAuthors(tx: Transaction, upload: Upload, { branch, commits }: GitOrigin): Promise<string[]> {
  const { id, workspaceId, manifestHash } = upload;
  const previews = await tx.preview.findMany({
    where: { workspaceId, pullRequest: { branch, isSettled: false, state: { not: "closed" } } },
    include: { pullRequest: true },
  });
  if (previews.length === 0) return [];
  const previewed = previews.flatMap(({ uploadId }) => uploadId ?? []);
  const alike = await tx.upload.findMany({ where: { id: { in: previewed }, manifestHash }, select: { id: true } });
  const runs = await tx.run.findMany({ where: { workspaceId, uploadId: id }, select: { number: true } });
  const ids = new Set(commits.map((commit) => commit.id));
  return previews
    .filter(
      ({ uploadId, firstRun, lastRun, pullRequest }) =>
        ids.has(pullRequest.head) ||
        alike.some((other) => other.id === uploadId) ||
        runs.some(({ number }) => firstRun && lastRun && firstRun <= number && number <= lastRun),
    )
    .map(({ pullRequest }) => pullRequest.author);
}

/**
 * Adds whoever is now known to have written an upload's files to its authors, and to those of its open runs. An approval
 * that one of them has given stops counting. No author is ever taken off. `git` is the upload's, or a fuller one.
 */
export async function addAuthors(tx: Transaction, upload: Upload, git: GitOrigin): Promise<void> {
  const emails = new Set(git.commits.flatMap((commit) => commit.emails));
  const logins = [
    ...(git.accounts ?? []),
    ...[...emails].flatMap((email) => PRIVATE_EMAIL.exec(email)?.[1] ?? []),
    ...(git.pullRequest ? [] : await pullRequestAuthors(tx, upload, git)),
  ];
  const named = new Set(logins.map((login) => login.toLowerCase()));
  const people = await tx.user.findMany({ select: { id: true, email: true, forgeLogins: true } });
  const added = people
    .filter(({ email, forgeLogins }) => emails.has(email.toLowerCase()) || forgeLogins?.some((one) => named.has(one)))
    .filter(({ id }) => !upload.authorIds.includes(id));
  if (added.length === 0) return;

  const { id, workspaceId } = upload;
  const withAdded = (ids: readonly string[]): string[] => [...new Set([...ids, ...added.map((person) => person.id)])];
  await tx.upload.update({ where: { id }, data: { authorIds: withAdded(upload.authorIds) } });
  const runs = await tx.run.findMany({
    where: {
      workspaceId,
      status: { in: ["queued", "planning", "planned"] },
      upload: { OR: [{ id }, { originalId: id }] },
    },
  });
  const note = `Its authors turn out to include ${added.map(({ email }) => email).join(", ")}.`;
  for (const run of runs) {
    await tx.run.update({ where: { id: run.id }, data: { authorIds: withAdded(run.authorIds) } });
    await recordEvents(tx, run.id, [{ kind: "note", by: plandock.email, note }]);
  }
}
