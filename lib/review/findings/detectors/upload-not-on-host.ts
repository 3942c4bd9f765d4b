import { posix } from "node:path";
import type { Files } from "@/lib/language/files";
import { type Detector, writes } from "@/lib/review/findings/detector";
import { hostPathOf, isWithin, mountsOf } from "@/lib/review/findings/mounts";

/** The upload may reach above the root module, but the folders that lead down to that are the host's own too. */
function isInUpload(upload: Files, root: string, path: string): boolean {
  if (upload.cwd !== "/" && isWithin(path, upload.cwd)) return true;
  const top = posix.resolve(upload.cwd, posix.relative(posix.resolve("/", root), "/"));
  return isWithin(path, top) && !isWithin(upload.cwd, path) && upload.stat(path) !== undefined;
}

export const uploadNotOnHost: Detector = {
  code: "upload-not-on-host",
  severity: "warning",
  inspect({ changes, upload, root = "", mention }) {
    if (!upload) return [];
    return changes.filter(writes).flatMap((change) => {
      const [old, now] = [change.before, change.after].map((side) =>
        mountsOf(change.address.type, side).filter(({ kind }) => kind === "path"),
      );
      const already = new Set(old.map(hostPathOf));
      return now
        .filter((mount) => !already.has(hostPathOf(mount)) && isInUpload(upload, root, hostPathOf(mount)))
        .map(({ source, at }) => ({
          about: [change],
          at,
          message: `${mention(source)} is in the configuration's folder, but the uploaded files are not on the Docker host. Docker would find nothing there, or mount an empty directory.`,
          fix: "Copy the files in with an upload block, build them into the image, or mount a path that the host has.",
        }));
    });
  },
};
