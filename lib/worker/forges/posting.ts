// Makes a pull request's comment and statuses say what is so now. What a forge missed while it was down is not sent later.
import type { Prisma } from "@/lib/server/database/generated/client";
import { versionOf } from "@/lib/server/editing";
import { underLease } from "@/lib/server/queue/leases";
import { forgeFailure, ifMissing } from "./clients/http";
import { commentFor, isWorthTelling, marker } from "./comment";
import { type Look, targetsOf, type Tracked } from "./look";
import { type Standing, standingOf, statusesOf } from "./standing";

/** The reply to a post may have been lost. Anyone can copy the marker, so the author counts too. */
async function findComment({ client, link }: Look, number: number): Promise<number | undefined> {
  for await (const { id, author, body } of client.comments(number))
    if (author === link.account && body.startsWith(marker())) return id;
}

async function postComment(look: Look, { number, commentId }: Tracked, body: string): Promise<number> {
  const edit = async (id?: number): Promise<number | undefined> =>
    id && look.client.editComment(number, id, body).then(() => id, ifMissing(undefined));
  const edited = (await edit(Number(commentId))) || (await edit(await findComment(look, number)));
  return edited || look.client.addComment(number, body);
}

export async function postPullRequest(look: Look, pull: Tracked): Promise<void> {
  const { lease, client } = look;
  const save = (data: Prisma.PullRequestUpdateInput): Promise<unknown> =>
    underLease(lease, (tx) => tx.pullRequest.update({ where: { id: pull.id }, data }));
  const standings: Standing[] = [];
  for (const target of targetsOf(look, pull)) standings.push(await standingOf(pull, target));
  if (pull.state === "open" && standings.some(({ preview }) => !preview)) return;

  const statuses = new Map(
    standings.flatMap((one) => statusesOf(pull, one)).map((status) => [versionOf(status), status]),
  );
  const told = standings.filter(isWorthTelling);
  const facts = told.map(({ showsDetails, preview, previewed, merged, isRemoved }) => [
    isRemoved,
    showsDetails,
    preview?.problem,
    previewed?.planHash,
    merged?.id,
    merged?.status,
  ]);
  const comment = versionOf([pull.state, pull.branch, pull.head, [...statuses.keys()], facts]);
  let posted = pull.posted.filter((hash) => hash === comment || statuses.has(hash));

  async function updateComment(): Promise<void> {
    if (posted.includes(comment) || (told.length === 0 && !pull.commentId)) return;
    const commentId = String(await postComment(look, pull, await commentFor(pull, standings)));
    await save({ commentId, posted: (posted = [...posted, comment]) });
  }
  try {
    for (const [hash, status] of statuses) {
      if (posted.includes(hash)) continue;
      await client.setStatus(status, { number: pull.number, isFork: pull.isFork && status.commit === pull.head });
      await save({ posted: (posted = [...posted, hash]) });
    }
  } catch (error) {
    // A token may be allowed one of the two and not the other.
    if (forgeFailure(error)?.isOutage === false) await updateComment();
    throw error;
  }
  await updateComment();
  if (pull.state === "closed" || (pull.state === "merged" && standings.every(({ isOver }) => isOver)))
    await save({ isSettled: true });
}
