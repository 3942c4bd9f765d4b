import { createReadStream, createWriteStream, mkdirSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGunzip } from "node:zlib";
import tar from "tar-stream";
import yauzl from "yauzl";
import { fail } from "@/lib/hcl/diagnostic";

const MOST_BYTES = 4 * 2 ** 30;

type Member = Readonly<{ name: string; size: number; mode: number; content: AsyncIterable<unknown> }>;
type Take = (member: Member) => Promise<void>;

async function readZip(path: string, take: Take): Promise<void> {
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, { lazyEntries: true });
  const open = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
  async function visit(entry: yauzl.Entry): Promise<void> {
    const { fileName: name, uncompressedSize: size, externalFileAttributes } = entry;
    const mode = externalFileAttributes >>> 16;
    const isLink = (mode & 0o170000) === 0o120000;
    if (!name.endsWith("/") && !isLink) await take({ name, size, mode, content: await open(entry) });
    zip.readEntry();
  }
  await new Promise((done, failed) => {
    zip
      .on("entry", (entry) => visit(entry).catch(failed))
      .on("end", done)
      .on("error", failed)
      .readEntry();
  }).finally(() => zip.close());
}

async function readTar(path: string, take: Take): Promise<void> {
  const entries = tar.extract();
  async function visitAll(): Promise<void> {
    for await (const content of entries) {
      const { name, size = 0, mode = 0, type } = content.header;
      if (type === "file") await take({ name, size, mode, content });
      else content.resume();
    }
  }
  await Promise.all([pipeline(createReadStream(path), createGunzip(), entries), visitAll()]);
}

/** Unpacks the plain files of a zip or a gzipped tar. Links are left out, as they could lead anywhere. */
export async function unpack(path: string, format: "zip" | "tar.gz", into: string): Promise<void> {
  let total = 0;
  async function take({ name, size, mode, content }: Member): Promise<void> {
    const target = resolve(into, name);
    if (!target.startsWith(resolve(into) + sep)) throw new Error(`${name} is outside it`);
    if ((total += size) > MOST_BYTES) throw new Error("it holds over 4 GB");
    mkdirSync(dirname(target), { recursive: true });
    await pipeline(content, createWriteStream(target, { mode: mode & 0o111 ? 0o755 : 0o644 }));
  }
  mkdirSync(into, { recursive: true });
  await (format === "zip" ? readZip : readTar)(path, take).catch(({ message }: Error) =>
    fail(undefined, "Invalid archive", `The package cannot be unpacked: ${message}.`),
  );
}
