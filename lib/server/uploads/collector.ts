import { posix } from "node:path";
import type { FileSet, UploadedFile } from "@/lib/config/load/file-kinds";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { isClutter, whyTooLarge } from "./rules";

const MAX_PATH_LENGTH = 1024;

type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

const leaves = (path: string): boolean => /^(\/|[A-Za-z]:\/|\.\.(\/|$))/.test(path);

/** A name as an archive or a form gives it, as a path inside the upload. */
export function uploadPath(name: string): string {
  const path = posix.normalize(name.replaceAll("\\", "/")).normalize("NFC");
  if (path.length > MAX_PATH_LENGTH)
    refuse("invalid", `A file's path can have at most ${MAX_PATH_LENGTH} characters: ${path.slice(0, 80)}…`);
  if (leaves(path))
    refuse("invalid", `The path ${name} leads outside the upload. Upload a folder that holds all the files.`);
  if (/\p{Cc}/u.test(path) || path === "." || path.endsWith("/"))
    refuse("invalid", `${JSON.stringify(name)} is not a file's name.`);
  return path;
}

/** Gathers an upload's files, and refuses as soon as they pass a limit. */
export class Collector {
  private readonly files = new Map<string, UploadedFile>();
  private readonly links = new Map<string, string>();
  private readonly limits = settings().limits;
  private bytes = 0;

  /** Reads nothing of a file that is clutter. */
  async addFile(name: string, open: () => Chunks | Promise<Chunks>, mode = 0o644): Promise<void> {
    const path = uploadPath(name);
    if (isClutter(path)) return;
    const chunks: Buffer[] = [];
    for await (const chunk of await open()) {
      this.countBytes(chunk.length);
      chunks.push(chunk);
    }
    this.put(path, { content: Buffer.concat(chunks), mode: mode & 0o111 ? 0o755 : 0o644 });
  }

  /** `target` is relative to the folder `from`. */
  addLink(name: string, target: string, from = posix.dirname(uploadPath(name))): void {
    const path = uploadPath(name);
    if (isClutter(path)) return;
    const resolved = posix.join(from, target).replace(/\/$/, "").normalize("NFC");
    if (posix.isAbsolute(target) || leaves(resolved))
      refuse(
        "invalid",
        `The link ${path} points outside the upload, to ${target}. Put a copy of the file in its place.`,
      );
    this.check(this.links.set(path, resolved).size);
  }

  /** Each link becomes a copy of what it points to. */
  finish(): FileSet {
    while (this.links.size > 0) {
      const waiting = [...this.links.keys()];
      const ready = [...this.links].filter(
        ([, target]) => !waiting.some((link) => isWithin(link, target) || isWithin(target, link)),
      );
      if (ready.length === 0) refuse("invalid", `The link ${waiting[0]} leads in a circle. Remove it.`);
      for (const [path, target] of ready) this.copy(target, path);
    }
    for (const path of this.files.keys()) {
      for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
        if (this.files.has(folder))
          refuse("invalid", `The upload has both a file and a folder named ${folder}. Rename one.`);
      }
    }
    return this.files;
  }

  private copy(target: string, link: string): void {
    const copies = [...this.files].filter(([path]) => isWithin(path, target));
    if (copies.length === 0)
      refuse(
        "invalid",
        `The link ${link} points to ${target}, which is not in the upload. Add that, or remove the link.`,
      );
    for (const [path, file] of copies) {
      this.countBytes(file.content.length);
      this.put(link + path.slice(target.length), file);
    }
    this.links.delete(link);
  }

  private put(path: string, file: UploadedFile): void {
    if (this.files.has(path))
      refuse("invalid", `The upload has two files named ${path}. Send each with its folder, or rename one.`);
    this.check(this.files.set(path, file).size);
  }

  private countBytes(count: number): void {
    this.bytes += count;
    this.check(this.files.size);
  }

  private check(files: number): void {
    const reason = whyTooLarge(this.limits, { bytes: this.bytes, files });
    if (reason) refuse("too-large", reason);
  }
}

export const isWithin = (path: string, folder: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);
