import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, sep } from "node:path";
import type { Files } from "@/lib/language/files";
import { isOwnFile } from "./own-files";

/** Taken before `-chdir` has its effect, since `path.cwd` is where the user was. */
const cwd = process.cwd();

export const diskFiles: Files = {
  cwd,
  home: homedir(),
  stat(path) {
    if (!fs.existsSync(path)) return undefined;
    const found = fs.statSync(path);
    return { kind: found.isDirectory() ? "directory" : "file", mode: found.mode & 0o777 };
  },
  read: (path) => fs.readFileSync(path),
  list: (directory) => fs.readdirSync(directory).sort(),
  entry(path) {
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    if (found?.isSymbolicLink())
      return { kind: "link", target: fs.readlinkSync(path).replaceAll(sep, "/"), modified: found.mtime };
    if (!found?.isFile() && !found?.isDirectory()) return undefined;
    return { kind: found.isFile() ? "file" : "directory", mode: found.mode & 0o7777, modified: found.mtime };
  },
  isOwn: isOwnFile,
};

/** Keeps answers until the event loop turns, before which nothing that the engine awaits can have changed a file. */
function briefly<Answer>(ask: (path: string) => Answer): (path: string) => Answer {
  const answers = new Map<string, Answer>();
  return (path) => {
    if (answers.size === 0) process.nextTick(() => answers.clear());
    if (!answers.has(path)) answers.set(path, ask(path));
    return answers.get(path)!;
  };
}

/** For evaluation, where thousands of instances may read one template. */
export const evaluationFiles: Files = { ...diskFiles, stat: briefly(diskFiles.stat), read: briefly(diskFiles.read) };

export const readIfPresent = (path: string): string | undefined =>
  fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined;

/** A new name outlasts a power cut only once its folder is synced. Windows and some file systems cannot do that. */
function syncFolder(path: string): void {
  let folder: number | undefined;
  try {
    folder = fs.openSync(path, "r");
    fs.fsyncSync(folder);
  } catch (cause) {
    if (!["EPERM", "EACCES", "EISDIR", "EINVAL", "ENOTSUP"].includes((cause as NodeJS.ErrnoException).code!))
      throw cause;
  } finally {
    if (folder !== undefined) fs.closeSync(folder);
  }
}

/** A crash leaves the old file or the new one, never a part. A new file is private, as state and plans hold secrets. */
export function writeAtomically(path: string, text: string | Uint8Array, mode = 0o600): void {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) return fs.writeFileSync(path, text);
  const target = existing ? fs.realpathSync(path) : path;
  const temporary = `${target}.${process.pid}.tmp`;
  fs.mkdirSync(dirname(target), { recursive: true });
  try {
    fs.writeFileSync(temporary, text, { mode: existing?.mode ?? mode, flush: true });
    fs.renameSync(temporary, target);
    syncFolder(dirname(target));
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
