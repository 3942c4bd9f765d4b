import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { pack } from "tar-stream";
import { type FileSet, holdsOnlyValues, isConfiguration } from "@/lib/config/load/file-kinds";
import { LEFT_OUT, maskSource, withoutMaskedDefaults } from "@/lib/secrets/source/masking";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { refuseIfPruned } from "@/lib/server/retention/pruned";
import { withEndingsOf } from "./line-endings";
import { changedFiles, type FileChange, readUpload } from "./manifest";
import { secretVariablesOf } from "./secret-variables";
import { findUpload } from "./uploads";

const MAX_EDITS = 20_000;

type Downloader = Grant<"run.download">;

/** Without state and variable files, and without the defaults of sensitive variables. */
async function withoutSecrets(upload: Upload): Promise<FileSet> {
  const files = await readUpload(upload.id);
  const secrets = await secretVariablesOf(upload);
  return new Map(
    [...files].flatMap(([path, file]) => {
      if (holdsOnlyValues(path)) return [];
      if (file.link || !isConfiguration(path)) return [[path, file] as const];
      const source = maskSource(path, file.content, "planner", secrets);
      if (!("text" in source)) return [];
      const content = withEndingsOf(file.content, Buffer.from(withoutMaskedDefaults(path, source.text)));
      return [[path, { ...file, content }] as const];
    }),
  );
}

/** As a .tar.gz. */
export async function downloadFiles(grant: Downloader): Promise<Buffer> {
  refuseIfPruned(grant.run);
  const archive = pack();
  for (const [name, { content, mode, link }] of await withoutSecrets(await findUpload(grant, grant.run.uploadId))) {
    if (link) archive.entry({ name, mode, type: "symlink", linkname: link });
    else archive.entry({ name, mode }, content);
  }
  archive.finalize();
  await transaction((tx) => audit(tx, grant, "run.download", "files"));
  return buffer(archive.pipe(createGzip()));
}

function whyLeftOut(path: string, change: FileChange, old?: Buffer, edited?: Buffer): string | undefined {
  if (holdsOnlyValues(path)) return "it may hold secrets";
  const sides = [...(change === "added" ? [] : [old]), ...(change === "removed" ? [] : [edited])];
  if (!sides.every((content) => content && isUtf8(content))) return "it is too large, or not text";
  if (old && edited?.equals(old)) return "only in the default of a secret";
  return sides.every((content) => content?.length === 0) ? "it is empty" : undefined;
}

function patchOf(path: string, old?: Buffer, edited?: Buffer): string {
  const names = [old ? `a/${path}` : "/dev/null", edited ? `b/${path}` : "/dev/null"] as const;
  const patch = createTwoFilesPatch(...names, String(old ?? ""), String(edited ?? ""), undefined, undefined, {
    context: 3,
    maxEditLength: MAX_EDITS,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return patch ?? refuse("too-large", `${path} changed too much for a patch. Download the files instead.`);
}

/**
 * All that was edited in the browser since the files were uploaded, for `git apply` or `patch -p1`. Both pass over the
 * lines at its top, which say what it leaves out.
 */
export async function downloadPatch(grant: Downloader): Promise<string> {
  refuseIfPruned(grant.run);
  const upload = await findUpload(grant, grant.run.uploadId);
  if (!upload.originalId) refuse("not-found", "This run's files were not edited in the browser.");
  const original = await findUpload(grant, upload.originalId);
  if (original.purged)
    refuse("conflict", "An admin has purged the files that were edited. Download the run's files instead.");
  const [before, after] = [await withoutSecrets(original), await withoutSecrets(upload)];
  await transaction((tx) => audit(tx, grant, "run.download", "patch"));

  const notes: string[] = [];
  const patches = Array.from(await changedFiles(original, upload), ([path, change]) => {
    // A patch holds a link as its target, as git's do.
    const [old, edited] = [before.get(path), after.get(path)].map((file) =>
      file?.link ? Buffer.from(file.link) : file?.content,
    );
    const whyNot = whyLeftOut(path, change, old, edited);
    if (whyNot) notes.push(`# Left out: ${JSON.stringify(path)} was ${change}, but ${whyNot}.\n`);
    else if (edited?.includes(LEFT_OUT) || old?.includes(LEFT_OUT))
      notes.push(`# Left out: the secret defaults in ${JSON.stringify(path)}. A hunk near one must be made by hand.\n`);
    return whyNot ? "" : patchOf(path, old, edited);
  });
  return [...notes, ...patches].join("");
}
