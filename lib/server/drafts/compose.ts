import { isComposeFile } from "@/lib/config/load/file-kinds";
import type { ComposeChoices, ComposeReport } from "@/lib/jobs/compose";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { ask } from "@/lib/server/queue/questions";
import { entriesOf, stageFiles } from "@/lib/server/uploads/manifest";
import { withoutTopFolder } from "@/lib/server/uploads/roots";
import {
  describeUpload,
  findUpload,
  insertUpload,
  refuseIfPurged,
  type UploadView,
} from "@/lib/server/uploads/uploads";

/** `upload` has the configuration, unless the report has an error. */
export type Conversion = Readonly<{ report: ComposeReport; upload?: UploadView }>;

/** Makes a new upload of one that has Compose files. A worker converts them, under an evaluation's limits. */
export async function convertUpload(
  grant: Grant<"workspace.plan">,
  uploadId: string,
  choices: ComposeChoices,
): Promise<Conversion> {
  const given = await findUpload(grant, uploadId);
  refuseIfPurged(given);
  const { paths, roots } = await describeUpload(given);
  if (roots.length > 0) refuse("invalid", "These files have a Terraform configuration already.");
  if (!paths.some(isComposeFile)) refuse("invalid", "There is no Compose file among these files.");
  const missing = choices.files?.find((path) => !paths.includes(path));
  if (missing) refuse("invalid", `The upload has no file ${missing}.`);

  const { id, name } = grant.workspace;
  const { report, changes } = await ask("convert", { uploadId, workspace: name, choices }, id);
  if (!changes) return { report };

  const written = changes.flatMap(([path, text]) =>
    text === null ? [] : [[path, { content: Buffer.from(text), mode: 0o644 }] as const],
  );
  // The other files are stored already, and are not read here.
  const entries = new Map(await entriesOf(uploadId));
  for (const [path] of changes) entries.delete(path);
  for (const entry of await stageFiles(id, new Map(written))) entries.set(entry.path, entry);
  const listed = Array.from(withoutTopFolder(entries), ([path, entry]) => ({ ...entry, path }));
  const upload = await transaction(async (tx) => {
    await audit(tx, grant, "upload.create", "files converted from Compose");
    // A purge follows `parentId` to the Compose files. As their original, they could be read in the run's patch.
    return insertUpload(tx, grant, listed, { parentId: uploadId });
  });
  return { report, upload: await describeUpload(upload) };
}
