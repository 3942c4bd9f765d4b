import { valueProblems } from "@/lib/config/editing/problems";
import { isVariableFile } from "@/lib/config/load/file-kinds";
import { parseSource } from "@/lib/config/load/folder";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { sourceFile } from "@/lib/hcl/text";
import type { Source } from "@/lib/secrets/source/masking";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { readFiles, readManifest } from "@/lib/server/uploads/manifest";
import { withLinksFollowed } from "@/lib/server/uploads/links";
import { readSource } from "@/lib/server/uploads/sources";
import { findUpload } from "@/lib/server/uploads/uploads";

const MOST_BYTES = 1024 * 1024;

type Planner = Grant<"workspace.plan">;

/** `mayMend` says that `showBrokenFile` would give this person the text. */
export type DraftSource = Source & Readonly<{ mayMend?: boolean }>;

const isBroken = (path: string, content: Buffer): boolean =>
  unlessInvalid(() => valueProblems(parseSource(sourceFile(path, content))).length) !== 0;

/** Whoever brought this content into the upload: an edit of another file, or a link to it, makes no one its sender. */
async function senderOf(upload: Upload, path: string): Promise<string | undefined> {
  const entries = new Map((await readManifest(upload)).map((entry) => [entry.path, entry]));
  const wanted = withLinksFollowed(entries).get(path)?.hash;
  const originalId = upload.originalId ?? upload.id;
  const where = { workspaceId: upload.workspaceId, OR: [{ id: originalId }, { originalId }] };
  const family = await db().upload.findMany({ where });
  const byId = new Map(family.map((member) => [member.id, member]));
  let first = upload;
  for (let step: Upload | undefined = upload; step; step = byId.get(step.parentId ?? step.originalId ?? "")) {
    // What a purged upload held, and an edit that release 0.1.0 made of an edit, cannot be traced.
    if (step.purged) return undefined;
    if ((await readManifest(step)).some(({ hash }) => hash === wanted)) first = step;
  }
  const isTraced = first.parentId || !first.originalId;
  return isTraced && (first.source === "browser" || first.source === "api") ? first.authorIds[0] : undefined;
}

async function mendable(grant: Planner, uploadId: string, path: string): Promise<Buffer | undefined> {
  if (!isVariableFile(path)) return undefined;
  const upload = await findUpload(grant, uploadId);
  const content = (await readFiles(upload.id, (other) => other === path)).get(path)?.content;
  if (!content || content.length > MOST_BYTES || !isBroken(path, content)) return undefined;
  return (await senderOf(upload, path)) === grant.actor.id ? content : undefined;
}

export const readDraftSource = async (grant: Planner, uploadId: string, path: string): Promise<DraftSource> => ({
  ...(await readSource(grant, uploadId, path)),
  mayMend: !!(await mendable(grant, uploadId, path)),
});

/** The one way that a variable file's text reaches a page: it cannot be read, and the person who sent it asks. */
export async function showBrokenFile(grant: Planner, uploadId: string, path: string): Promise<string> {
  const content =
    (await mendable(grant, uploadId, path)) ??
    refuse("forbidden", "A variable file is shown only while it cannot be read, and only to whoever uploaded it.");
  await transaction((tx) => audit(tx, grant, "upload.show-variables", path));
  const encoding = content[0] === 0xff || content[1] === 0 ? "utf-16le" : "utf-8";
  return new TextDecoder(encoding).decode(content).replace(/\r\n?/g, "\n");
}
