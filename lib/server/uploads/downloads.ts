import { buffer } from "node:stream/consumers";
import { createGzip } from "node:zlib";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { pack } from "tar-stream";
import { type FileSet, holdsOnlyValues, isConfiguration } from "@/lib/config/load/file-kinds";
import { maskSource, withoutMaskedDefaults } from "@/lib/secrets/source/masking";
import { findSecretVariables } from "@/lib/secrets/source/variables";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { withLinksFollowed } from "./links";
import { readUpload } from "./manifest";
import { findUpload } from "./uploads";

const MAX_EDITS = 20_000;

type Downloader = Grant<"run.download">;

/** Without state and variable files, and without the defaults of sensitive variables. */
async function withoutSecrets(uploadId: string): Promise<FileSet> {
  const files = await readUpload(uploadId);
  const secrets = findSecretVariables(withLinksFollowed(files));
  return new Map(
    [...files].flatMap(([path, file]) => {
      if (holdsOnlyValues(path)) return [];
      if (file.link || !isConfiguration(path)) return [[path, file] as const];
      const source = maskSource(path, file.content, "planner", secrets);
      if (!("text" in source)) return [];
      return [[path, { ...file, content: Buffer.from(withoutMaskedDefaults(path, source.text)) }] as const];
    }),
  );
}

/** As a .tar.gz. */
export async function downloadFiles(grant: Downloader): Promise<Buffer> {
  const archive = pack();
  for (const [name, { content, mode, link }] of await withoutSecrets(grant.run.uploadId)) {
    if (link) archive.entry({ name, mode, type: "symlink", linkname: link });
    else archive.entry({ name, mode }, content);
  }
  archive.finalize();
  await transaction((tx) => audit(tx, grant, "run.download", "files"));
  return buffer(archive.pipe(createGzip()));
}

/** All that was edited in the browser since the files were uploaded, for `git apply` or `patch -p1`. */
export async function downloadPatch(grant: Downloader): Promise<string> {
  const { id, originalId } = await findUpload(grant, grant.run.uploadId);
  if (!originalId) refuse("not-found", "This run's files were not edited in the browser.");
  if ((await findUpload(grant, originalId)).purged)
    refuse("conflict", "An admin has purged the files that were edited. Download the run's files instead.");
  const [before, after] = [await withoutSecrets(originalId), await withoutSecrets(id)];
  await transaction((tx) => audit(tx, grant, "run.download", "patch"));

  const patches = [...new Set([...before.keys(), ...after.keys()])].sort().map((path) => {
    // A patch holds a link as its target, as git's do.
    const [old, edited] = [before.get(path), after.get(path)].map((file) =>
      file?.link ? Buffer.from(file.link) : file?.content,
    );
    if (old && edited?.equals(old)) return "";
    const names = [old ? `a/${path}` : "/dev/null", edited ? `b/${path}` : "/dev/null"] as const;
    const patch = createTwoFilesPatch(...names, String(old ?? ""), String(edited ?? ""), undefined, undefined, {
      context: 3,
      maxEditLength: MAX_EDITS,
      headerOptions: FILE_HEADERS_ONLY,
    });
    return patch ?? refuse("too-large", `${path} changed too much for a patch. Download the files instead.`);
  });
  return patches.join("");
}
