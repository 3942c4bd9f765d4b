import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import dockerignore from "@balena/dockerignore";
import tar from "tar-stream";
import type { Files } from "@/lib/language/files";
import { failCall } from "@/lib/providers/sdk/validation";
import type { Build } from "./build-schema";

/** A Dockerfile from outside the context travels under this name. */
const guestName = ".plandock.Dockerfile";

type BuildContext = Readonly<{ archive: Buffer; dockerfile: string; instructions: string }>;

async function pack({ context, dockerfile }: Build, files: Files): Promise<BuildContext> {
  const root = context.replace(/^~(?=\/|$)/, files.home ?? "~");
  if (files.stat(root)?.kind !== "directory") throw new Error(`There is no folder "${context}".`);
  const inRoot = (path: string): string => posix.join(root, path);
  const source = posix.isAbsolute(dockerfile) || !files.stat(inRoot(dockerfile)) ? dockerfile : inRoot(dockerfile);
  if (!files.stat(source) || (source === "Dockerfile" && source !== inRoot(source)))
    throw new Error(`"${context}" has no ${dockerfile}.`);
  const inside = posix.relative(posix.resolve(files.cwd, root), posix.resolve(files.cwd, source));
  const name = inside.startsWith("../") ? guestName : inside;

  const ignoreFile = [`${source}.dockerignore`, inRoot(".dockerignore")].find((path) => files.stat(path));
  const rules = ignoreFile ? files.read(ignoreFile).toString() : "";
  const ignored = dockerignore({ ignorecase: false }).add(rules);
  const hasExceptions = /^\s*!/m.test(rules);

  const archive = tar.pack();
  const add = (path: string, content: Buffer, mode: number): unknown =>
    archive.entry({ name: path, mode, mtime: new Date(0) }, content);
  function visit(folder: string): void {
    for (const path of files.list(inRoot(folder)).map((entry) => posix.join(folder, entry))) {
      const isIgnored = ignored.ignores(path);
      const info = isIgnored && !hasExceptions ? undefined : files.stat(inRoot(path));
      if (info?.kind === "directory") {
        if (!isIgnored) archive.entry({ name: path, type: "directory", mode: info.mode & 0o7777, mtime: new Date(0) });
        visit(path);
      } else if (info && !isIgnored && path !== name) add(path, files.read(inRoot(path)), info.mode & 0o7777);
    }
  }
  visit(".");
  const instructions = files.read(source);
  add(name, instructions, 0o644);
  archive.finalize();
  return { archive: await buffer(archive), dockerfile: name, instructions: instructions.toString() };
}

/** The context's files, less what .dockerignore names, as a tar archive. */
export const buildContext = (build: Build, files: Files): Promise<BuildContext> =>
  pack(build, files).catch((cause: Error) => failCall("Cannot read the build context", cause.message, ["build"]));
