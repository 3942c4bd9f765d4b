import { constants, createReadStream } from "node:fs";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { extract } from "tar-stream";
import yauzl from "yauzl";
import { Refusal, refuse } from "@/lib/server/errors";
import type { Collector } from "./collector";
import { MAX_BYTES_WITH_CLUTTER, TOO_MUCH_CLUTTER } from "./rules";

const MAX_LINK_BYTES = 4096;

async function unzip(file: string, collector: Collector): Promise<void> {
  // Names are decoded here, as macOS writes UTF-8 without setting the flag that says so.
  const zip = await yauzl.openPromise(file, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const name = yauzl.getFileNameLowLevel(
      entry.generalPurposeBitFlag | 0x800,
      entry.fileNameRaw,
      entry.extraFields,
      false,
    );
    if (name.endsWith("/")) continue;
    if (entry.isEncrypted()) refuse("invalid", "The archive has a password. Pack it again without one.");
    const mode = entry.externalFileAttributes >>> 16;
    const open = (): Promise<AsyncIterable<Buffer>> => zip.openReadStreamPromise(entry);
    const isLink = (mode & constants.S_IFMT) === constants.S_IFLNK && entry.uncompressedSize <= MAX_LINK_BYTES;
    if (isLink) collector.addLink(name, await text(await open()));
    else await collector.addFile(name, open, mode);
  }
}

async function untar(file: string, gzipped: boolean, collector: Collector): Promise<void> {
  const entries = extract();
  const reading = pipeline(createReadStream(file), gzipped ? createGunzip() : new PassThrough(), entries);
  const collecting = async (): Promise<void> => {
    let bytes = 0;
    for await (const entry of entries) {
      const { name, type, mode, linkname, size = 0 } = entry.header;
      bytes += size;
      if (bytes > MAX_BYTES_WITH_CLUTTER) refuse("too-large", TOO_MUCH_CLUTTER);
      if (type === "file") await collector.addFile(name, () => entry as AsyncIterable<Buffer>, mode);
      else if (type === "symlink") collector.addLink(name, linkname ?? "");
      else if (type === "link") collector.addLink(name, linkname ?? "", ".");
      entry.resume();
    }
  };
  // A refusal ends the reading too, so it is the one to report.
  const failure = (await Promise.allSettled([collecting(), reading])).find((result) => result.status === "rejected");
  if (failure) throw failure.reason;
}

export async function unpack(file: string, name: string, collector: Collector): Promise<void> {
  try {
    await (/\.zip$/i.test(name) ? unzip(file, collector) : untar(file, !/\.tar$/i.test(name), collector));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    refuse(
      "invalid",
      `The archive ${name} is broken, or is not what its name says (${(error as Error).message}). Pack it again, or upload the folder.`,
    );
  }
}
