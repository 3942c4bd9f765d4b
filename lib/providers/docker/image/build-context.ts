import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import dockerignore from "@balena/dockerignore";
import tar from "tar-stream";
import type { Files, FolderEntry } from "@/lib/language/files";
import type { Build } from "./build-schema";
import { locateBuild, readingContext } from "./build-sources";

/** A Dockerfile that is not a plain file of the context travels under this name. */
const guestName = ".plandock.Dockerfile";

type BuildContext = Readonly<{ archive: Buffer; dockerfile: string; instructions: string }>;

/** PowerShell's ">" writes UTF-16. Rules that were misread would let what they name into the image. */
const rulesIn = (file: Buffer): string =>
  new TextDecoder(file[0] === 0xff ? "utf-16le" : "utf-8").decode(file).replace(/\r\n?/g, "\n");

/** What Docker is to get of a folder, by path, in order. No link is followed, so nothing from outside gets in. */
function entriesOf(root: string, rules: string, files: Files): Map<string, FolderEntry> {
  const ignored = dockerignore({ ignorecase: false }).add(rules);
  const hasExceptions = /^\s*!/m.test(rules);
  const entries = new Map<string, FolderEntry>();
  function visit(folder: string): void {
    for (const name of files.list(posix.join(root, folder))) {
      const [path, whole] = [posix.join(folder, name), posix.join(root, folder, name)];
      const isIgnored = ignored.ignores(path);
      const entry = (isIgnored && !hasExceptions) || files.isOwn(whole) ? undefined : files.entry(whole);
      if (entry && !isIgnored) entries.set(path, entry);
      if (entry?.kind === "directory") visit(path);
    }
  }
  visit(".");
  return entries;
}

function pack(build: Build, files: Files): Omit<BuildContext, "archive"> & { archive: tar.Pack } {
  const { root, source } = locateBuild(build, files);
  const ignoreFile = [`${source}.dockerignore`, posix.join(root, ".dockerignore")].find((path) => files.stat(path));
  const entries = entriesOf(root, ignoreFile ? rulesIn(files.read(ignoreFile)) : "", files);

  const archive = tar.pack();
  // An upload's files get the time of the build, so that a web server never takes an edited one for its predecessor.
  const now = new Date();
  for (const [name, entry] of entries) {
    const header = { name, mtime: entry.modified ?? now };
    if (entry.kind === "link") archive.entry({ ...header, type: "symlink", linkname: entry.target, mode: 0o777 });
    else if (entry.kind === "directory") archive.entry({ ...header, type: "directory", mode: entry.mode });
    else archive.entry({ ...header, mode: entry.mode }, files.read(posix.join(root, name)));
  }

  const instructions = files.read(source);
  const inside = posix.relative(posix.resolve(files.cwd, root), posix.resolve(files.cwd, source));
  const isInPlace = entries.get(inside)?.kind === "file";
  const isIgnored = !entries.has(inside) && !inside.includes("/");
  const dockerfile = isInPlace || isIgnored ? inside : guestName;
  if (!isInPlace) archive.entry({ name: dockerfile, mode: 0o644, mtime: now }, instructions);
  archive.finalize();
  return { archive, dockerfile, instructions: instructions.toString() };
}

/** The context's files as a tar archive, less Plandock's own and what .dockerignore names. */
export async function buildContext(build: Build, files: Files): Promise<BuildContext> {
  const packed = readingContext(() => pack(build, files));
  return { ...packed, archive: await buffer(packed.archive) };
}
