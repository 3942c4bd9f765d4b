import { posix } from "node:path";
import { type FileSet, isDockerfile, type UploadedFile } from "@/lib/config/load/file-kinds";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { keyedHasher } from "@/lib/server/storage/vault";
import { destinationOf, foldersAbove, withLinksFollowed } from "./links";
import { isClutter, whyTooLarge } from "./rules";
import { bytesOf, type Spool } from "./spool";

const MAX_PATH_LENGTH = 1024;
const MOST_BYTES_IN_MEMORY = 4 * 2 ** 20;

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
  private readonly limits = settings().limits;
  private bytes = 0;

  /** With a spool, only the start of an upload stays in memory. */
  constructor(private readonly spool?: Spool) {}

  /** Reads nothing of a file that is clutter. */
  async addFile(name: string, open: () => Chunks | Promise<Chunks>, mode = 0o644): Promise<void> {
    const path = uploadPath(name);
    if (isClutter(path)) return;
    const { spool } = this;
    const [chunks, start] = [[] as Buffer[], spool?.length ?? 0];
    // To read a spooled file back at once for its hash would drop buffers faster than they are collected.
    const hasher = spool && keyedHasher();
    for await (const chunk of await open()) {
      hasher?.update(chunk);
      this.countBytes(chunk.length);
      chunks.push(chunk);
      if (spool && this.bytes > MOST_BYTES_IN_MEMORY) for (const held of chunks.splice(0)) spool.append(held);
    }
    const kept = mode & 0o111 ? 0o755 : 0o644;
    if (spool && spool.length > start) this.put(path, spool.fileFrom(start, kept, hasher?.digest("hex")));
    else this.put(path, { content: Buffer.concat(chunks), mode: kept });
  }

  /** A symbolic link stays one. Nothing is ever read through it but the upload's own files. */
  addLink(name: string, target: string): void {
    const path = uploadPath(name);
    if (isClutter(path)) return;
    if (!target || target.length > MAX_PATH_LENGTH || /\p{Cc}/u.test(target))
      refuse("invalid", `The link ${path} does not point to a file's name. Remove it.`);
    this.put(path, { content: Buffer.alloc(0), mode: 0o777, link: target.normalize("NFC") });
  }

  /** A tar's hard link is a second name for a file that came before it. */
  addCopy(name: string, original: string): void {
    const path = uploadPath(name);
    if (isClutter(path)) return;
    const file =
      this.files.get(uploadPath(original)) ??
      refuse(
        "invalid",
        `The link ${path} points to ${original}, which is not in the upload. Add that, or remove the link.`,
      );
    this.countBytes(bytesOf(file).length);
    this.put(path, file);
  }

  finish(): FileSet {
    for (const path of this.files.keys()) {
      const folder = foldersAbove(path).find((above) => this.files.has(above));
      if (folder) refuse("invalid", `The upload has both a file and a folder named ${folder}. Rename one.`);
    }
    this.refuseStrayLinks();
    // This refuses links that could not be followed later.
    withLinksFollowed(this.files);
    return this.files;
  }

  /** A link that leaves the upload can mean something only in an image, as one to /dev/stdout does. */
  private refuseStrayLinks(): void {
    const contexts = new Set([...this.files.keys()].filter(isDockerfile).map((path) => posix.dirname(path)));
    for (const [path, { link }] of this.files) {
      if (link === undefined || foldersAbove(path).some((folder) => contexts.has(folder))) continue;
      const destination = destinationOf(path, this.files);
      if ("problem" in destination && destination.problem === "leads outside")
        refuse(
          "invalid",
          `The link ${path} points outside the upload, to ${link}. Put a copy of the file in its place.`,
        );
    }
  }

  private put(path: string, file: UploadedFile): void {
    if (this.files.has(path))
      refuse("invalid", `The upload has two files named ${path}. Send each with its folder, or rename one.`);
    this.check(this.files.set(path, file).size);
  }

  /** Also for files that belong to the upload, and are not read. */
  countBytes(count: number): void {
    this.bytes += count;
    this.check(this.files.size);
  }

  private check(files: number): void {
    const reason = whyTooLarge(this.limits, { bytes: this.bytes, files });
    if (reason) refuse("too-large", reason);
  }
}
