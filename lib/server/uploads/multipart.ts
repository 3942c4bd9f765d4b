import { on } from "node:events";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import busboy, { type FileInfo } from "busboy";
import type { FileSet } from "@/lib/config/load/file-kinds";
import { Refusal, refuse } from "@/lib/server/errors";
import { pacer } from "@/lib/server/pacing";
import { unpack } from "./archives";
import { Collector } from "./collector";
import { isArchive, MAX_BYTES_WITH_CLUTTER, MAX_PLAN_BYTES, PLAN_TOO_LARGE, TOO_MUCH_CLUTTER } from "./rules";
import type { Spool } from "./spool";

/** All the files in one chunk are taken in without a break. */
const CHUNK_BYTES = 2 ** 14;

const LIMITS = { fields: 10_000, fieldSize: 1024 * 1024 };

export type PlanFile = Readonly<{ name: string; content: Buffer }>;

export type Form = Readonly<{ files: FileSet; fields: URLSearchParams; plan?: PlanFile }>;

/** A plan's JSON stays in memory, as it must never reach a disk. */
async function readPlan(name: string, content: Readable): Promise<PlanFile> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of content) {
    if ((bytes += chunk.length) > MAX_PLAN_BYTES) refuse("too-large", PLAN_TOO_LARGE);
    chunks.push(chunk);
  }
  return { name: name.slice(-200) || "The plan", content: Buffer.concat(chunks) };
}

async function* limited(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const pace = pacer();
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES_WITH_CLUTTER) refuse("too-large", TOO_MUCH_CLUTTER);
    for (let start = 0; start < chunk.length; start += CHUNK_BYTES) {
      yield chunk.subarray(start, start + CHUNK_BYTES);
      await pace();
    }
  }
}

/** Files that come with a `spool` can be read only until it is closed. */
type Options = Readonly<{ unpackArchive?: boolean; spool?: Spool }>;

async function readParts(
  request: Request,
  archiveFile: string,
  { unpackArchive = true, spool }: Options,
): Promise<Form> {
  const collector = new Collector(spool);
  const fields = new URLSearchParams();
  const parser = busboy({
    headers: Object.fromEntries(request.headers),
    preservePath: true,
    defParamCharset: "utf8",
    limits: LIMITS,
  });
  const tooMuchText = (): unknown =>
    parser.destroy(new Refusal("too-large", "A request can have at most 10,000 fields, of 1 MB each."));
  parser.on("fieldsLimit", tooMuchText);
  parser.on("field", (name, value, { valueTruncated }) =>
    valueTruncated ? tooMuchText() : fields.append(name, value),
  );
  // A part fails only when the parser does, which the loop below reports.
  parser.on("file", (_name, content) => content.on("error", () => {}));
  const parts = on(parser, "file", { close: ["close"] }) as AsyncIterable<[string, Readable, FileInfo]>;
  Readable.from(limited(Readable.fromWeb(request.body as ReadableStream)))
    .on("error", (error) => parser.destroy(error))
    .pipe(parser);

  // An archive on its own is the upload. Beside other files it is one of them, and that shows only at the end.
  let archive: string | undefined;
  let plan: PlanFile | undefined;
  let count = 0;
  for await (const [field, content, { filename = "" }] of parts) {
    if (field === "plan") {
      plan = plan ? refuse("invalid", "A run has only one plan.") : await readPlan(filename, content);
      continue;
    }
    if (field !== "files") refuse("invalid", `Each file must be in a part named files, not ${field}.`);
    if (count++ === 0 && unpackArchive && isArchive(filename)) {
      archive = filename;
      await pipeline(content, createWriteStream(archiveFile));
    } else await collector.addFile(filename, () => content);
    content.resume();
  }
  if (archive && count === 1) await unpack(archiveFile, archive, collector);
  else if (archive) await collector.addFile(archive, () => createReadStream(archiveFile));
  return { files: collector.finish(), fields, plan };
}

/** Reads a multipart request whose parts named `files` have relative paths as their file names, and any part named `plan`. */
export async function readForm(request: Request, options: Options = {}): Promise<Form> {
  const folder = await mkdtemp(join(tmpdir(), "plandock-upload-"));
  try {
    return await readParts(request, join(folder, "archive"), options);
  } catch (error) {
    if (error instanceof Refusal || "syscall" in (error as object)) throw error;
    return refuse("invalid", `The request is not a whole multipart/form-data upload (${(error as Error).message}).`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
