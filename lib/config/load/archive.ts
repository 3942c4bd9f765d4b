// Reads the archives that configurations, modules and plugins come in. The libraries take a damaged one for whole.
import { constants, createReadStream } from "node:fs";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { crc32, createGunzip } from "node:zlib";
import tar from "tar-stream";
import yauzl from "yauzl";

export type ArchiveFormat = "zip" | "tar" | "tar.gz";

/** A symbolic link's target is from the link's folder, and a hard link's from the top. */
export type ArchiveEntry = Readonly<
  { name: string; size: number } & (
    | { kind: "file"; mode: number; open(): AsyncIterable<Buffer> }
    | { kind: "symlink" | "hardlink"; target: string }
    | { kind: "other" }
  )
>;

type Take = (entry: ArchiveEntry) => Promise<void>;

export class EncryptedArchiveError extends Error {}

const MAX_LINK_BYTES = 4096;
const ZIP_UTF8_FLAG = 0x800;
const ZIP_DIRECTORY_ENTRY = "PK\x01\x02";
const TAR_BLOCK = 512;
const MAX_TAR_PADDING = 64 * 2 ** 20;

async function* zipContent(zip: yauzl.ZipFile, entry: yauzl.Entry, name: string): AsyncGenerator<Buffer> {
  let checksum = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== entry.crc32) throw new Error(`the checksum of ${name} is wrong`);
}

async function readZip(path: string, take: Take): Promise<void> {
  // Names are decoded here, as macOS writes UTF-8 without setting the flag that says so.
  const zip = await yauzl.openPromise(path, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const { fileNameRaw, extraFields, generalPurposeBitFlag, uncompressedSize: size } = entry;
    const name = yauzl.getFileNameLowLevel(generalPurposeBitFlag | ZIP_UTF8_FLAG, fileNameRaw, extraFields, false);
    // No checksum covers a name, but a zip stores each twice.
    const { fileName } = await zip.readLocalFileHeaderPromise(entry);
    if (!fileName.equals(fileNameRaw)) throw new Error(`the name of ${name} is damaged`);

    const mode = entry.externalFileAttributes >>> 16;
    const open = (): AsyncIterable<Buffer> => zipContent(zip, entry, name);
    if (name.endsWith("/")) continue;
    if (entry.isEncrypted()) throw new EncryptedArchiveError("it has a password");
    if ((mode & constants.S_IFMT) === constants.S_IFLNK && size <= MAX_LINK_BYTES)
      await take({ kind: "symlink", name, size, target: await text(open()) });
    else await take({ kind: "file", name, size, mode, open });
  }
  const start = Number(zip.readEntryCursor);
  if (String(await buffer(createReadStream(path, { start, end: start + 3 }))) === ZIP_DIRECTORY_ENTRY)
    throw new Error("it has more files than it counts");
}

function tarEntry({ name, type, mode, size, linkname, pax }: tar.Header, content: unknown): ArchiveEntry {
  if (type === "symlink" || type === "link")
    return { kind: type === "link" ? "hardlink" : type, name, size, target: linkname ?? "" };
  if (!type || Object.keys(pax ?? {}).some((key) => key.startsWith("GNU.sparse.")))
    throw new Error(`${name} is a sparse or split file`);
  if (type !== "file" && type !== "contiguous-file") return { kind: "other", name, size };
  return { kind: "file", name, size, mode, open: () => content as AsyncIterable<Buffer> };
}

/** Only its end marker, a block of zeros after the last entry, tells a whole tar from one that is cut between two. */
async function readTar(path: string, isGzipped: boolean, take: Take): Promise<void> {
  // A header starts with a name, so a block's first byte tells it from the marker.
  const startsWithZero: boolean[] = [];
  let nextBlock = 0;
  async function* noteBlocks(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of chunks) {
      for (let at = startsWithZero.length * TAR_BLOCK - bytes; at < chunk.length; at += TAR_BLOCK)
        startsWithZero.push(chunk[at] === 0);
      bytes += chunk.length;
      if (bytes > nextBlock * TAR_BLOCK + MAX_TAR_PADDING) throw new Error("it goes on after its last file");
      yield chunk;
    }
  }
  const entries = tar.extract();
  async function takeAll(): Promise<void> {
    for await (const content of entries) {
      if (startsWithZero[nextBlock]) throw new Error("it goes on after its end marker");
      const { byteOffset, type, size } = content.header as tar.Header & { byteOffset: number };
      nextBlock = Math.ceil((byteOffset + (type === "directory" ? 0 : size)) / TAR_BLOCK);
      await take(tarEntry(content.header, content));
      content.resume();
    }
  }
  const reading = pipeline(createReadStream(path), isGzipped ? createGunzip() : new PassThrough(), noteBlocks, entries);
  // An error in `take` ends the reading too, so it is the one to report.
  const failure = (await Promise.allSettled([takeAll(), reading])).find((result) => result.status === "rejected");
  if (failure) throw failure.reason;
  if (!startsWithZero[nextBlock]) throw new Error("it is cut off");
}

/** Hands over each entry in turn. Damage may show only at the end, so nothing is sound until this resolves. */
export const readArchive = (path: string, format: ArchiveFormat, take: Take): Promise<void> =>
  format === "zip" ? readZip(path, take) : readTar(path, format === "tar.gz", take);
