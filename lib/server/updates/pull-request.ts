import { createHash } from "node:crypto";
import type { TagEdits } from "@/lib/jobs/updates";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { ImageUpdate, Upload } from "@/lib/server/database/generated/client";
import { Refusal } from "@/lib/server/errors";
import { projectOf, pullRequestUrl } from "@/lib/server/forges/address";
import { listPullRequestsNow } from "@/lib/server/forges/wake";
import { requireConnection } from "@/lib/server/git/connections";
import { shortId } from "@/lib/server/git/origin";
import { laneOf } from "@/lib/server/git/polling";
import { ask } from "@/lib/server/queue/questions";
import { unseal } from "@/lib/server/storage/vault";
import { readUpload } from "@/lib/server/uploads/manifest";
import { describeUpdate } from "./listing";

/** A change on a new branch, and a pull request for it. Contents are in Base64. */
export type Proposal = Readonly<{
  base: Readonly<{ branch: string; commit: string }>;
  branch: string;
  title: string;
  message: string;
  body: string;
  files: readonly Readonly<{ path: string; content: string; oldBlob: string }>[];
}>;

const blobId = (content: Uint8Array): string =>
  createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");

/** Undefined if the repository has no forge's token. */
export async function proposeUpdate(
  grant: Grant<"workspace.plan">,
  update: ImageUpdate,
  upload: Upload,
  edited: TagEdits["files"],
): Promise<Readonly<{ url: string } | { failure: string }> | undefined> {
  const { repository, branch, commit } = await requireConnection(grant.workspace.id);
  const link = await db().forgeLink.findUnique({ where: { repositoryId: repository.id } });
  if (!link || !repository.forge) return undefined;
  const { address, sealedToken } = link;
  const access = {
    forge: repository.forge,
    address,
    project: projectOf(repository.url, address),
    token: String(unseal(sealedToken)),
  };

  const title = `Update ${describeUpdate(update)}`;
  const originals = await readUpload(upload.id);
  const base = { branch, commit: commit ?? upload.git!.commit };
  const image = update.repository.split("/").at(-1);
  const proposal: Proposal = {
    base,
    // The same for two people who click at once, so the forge refuses the second.
    branch: `plandock/${grant.workspace.name}-${image}-${update.target}-${shortId(base.commit)}`.replace(/\.+/g, "-"),
    title,
    // The trailer makes whoever clicked an author of the run that follows the merge.
    message: `${title}\n\nCo-authored-by: ${grant.actor.email.split("@")[0]} <${grant.actor.email}>`,
    body: `This is a ${update.step} update, opened from Plandock's Updates page. Its plan follows in a comment.`,
    files: edited.map(({ path, content }) => ({ path, content, oldBlob: blobId(originals.get(path)!.content) })),
  };
  try {
    const url = pullRequestUrl(access, await ask("propose", { access, proposal }, laneOf(repository.url)));
    await transaction(async (tx) => {
      await tx.imageUpdate.updateMany({
        where: { id: update.id },
        data: { pullRequestUrl: url, runId: null, note: null },
      });
      await audit(tx, grant, "update.propose", describeUpdate(update));
      await listPullRequestsNow(tx, repository.id);
    });
    return { url };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { failure: `No pull request could be opened. ${error.message}` };
  }
}
