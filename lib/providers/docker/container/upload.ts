import { createHash } from "node:crypto";
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Header } from "tar-stream";
import { groupBy } from "@/lib/collections/maps";
import type { Files } from "@/lib/language/files";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { inspectImage } from "@/lib/providers/docker/image/pull";
import { type Draft, UNKNOWN } from "@/lib/providers/sdk/plain";
import { failCall } from "@/lib/providers/sdk/validation";
import type { Container, containerSchema } from "./schema";
import { inspectContainer } from "./start";
import { type Mount, mountsOf } from "./storage";

function contentOf({ file, content, content_base64, source }: Container["upload"][number], files: Files): Buffer {
  if (content_base64) return Buffer.from(content_base64, "base64");
  if (!source) {
    if (content !== undefined) return Buffer.from(content);
    failCall("Invalid upload block", `The upload of ${file} needs content, content_base64 or source.`, ["upload"]);
  }
  try {
    return files.read(source);
  } catch (cause) {
    failCall("Cannot read the upload's source", (cause as Error).message, ["upload"]);
  }
}

export type Upload = Readonly<{ path: string; mode: number; content: Buffer; uid?: number; gid?: number }>;

const modeOf = ({ permissions, executable }: Container["upload"][number]): number =>
  permissions ? parseInt(permissions, 8) : executable ? 0o744 : 0o644;

export const readUpload = (block: Container["upload"][number], files: Files): Upload => ({
  path: block.file,
  mode: modeOf(block),
  content: contentOf(block, files),
});

/** Undefined if there is nothing at the path, or no such container. It need not run. */
export async function readPath<Result>(
  docker: DockerClient,
  id: string,
  path: string,
  read: (header: Header, content: AsyncIterable<Buffer>) => Promise<Result>,
): Promise<Result | undefined> {
  const entries = (await import("tar-stream")).default.extract();
  return docker.find(`read ${path} in container ${id}`, async (api) => {
    const archive = await api.getContainer(id).getArchive({ path });
    // Leaving the loop ends the download, and a download that fails ends the loop.
    pipeline(archive, entries as unknown as NodeJS.WritableStream).catch(() => {});
    for await (const entry of entries) return await read(entry.header, entry as AsyncIterable<Buffer>);
  });
}

/** Without a `mode`, any will do. */
export const hasFile = (
  docker: DockerClient,
  id: string,
  { path, mode, content }: Omit<Upload, "mode"> & Partial<Upload>,
): Promise<boolean | undefined> =>
  readPath(docker, id, path, async ({ type, size, mode: actual = 0 }, found) => {
    const fits = type === "file" && size === content.length && (mode === undefined || (actual & 0o777) === mode);
    return fits && content.equals(await buffer(found));
  });

const MOST_HASHED_BYTES = 256 * 1024 * 1024;

/**
 * A file's digests in hex, of each kind that a `source_hash` may be. A folder, a link or a huge file has none.
 * Undefined if the path holds nothing to lose.
 */
export const digestsAt = (docker: DockerClient, id: string, path: string): Promise<string[] | undefined> =>
  readPath(docker, id, path, async ({ type, size = 0 }, content) => {
    if (type !== "file" || size > MOST_HASHED_BYTES) return [];
    if (size === 0) return undefined;
    const hashes = ["md5", "sha1", "sha256", "sha512"].map((algorithm) => createHash(algorithm));
    for await (const chunk of content) for (const hash of hashes) hash.update(chunk);
    return hashes.map((hash) => hash.digest("hex"));
  });

/** Whether a container has each of these files, with the `content` that its block gives. */
export async function hasUploads(docker: DockerClient, id: string, blocks: Container["upload"]): Promise<boolean> {
  for (const block of blocks) {
    if (typeof block.content !== "string") return false;
    const upload = { path: block.file, mode: modeOf(block), content: Buffer.from(block.content) };
    if (!(await hasFile(docker, id, upload))) return false;
  }
  return true;
}

type Place = Pick<Mount, "type" | "target" | "isReadOnly">;

export const absolute = (path: string): string => posix.resolve("/", path);

/** The innermost of the mounts that a file is in. */
export const mountOf = <One extends Pick<Place, "target">>(path: string, mounts: readonly One[]): One | undefined =>
  mounts
    .filter(({ target }) => absolute(path).startsWith(`${absolute(target)}/`))
    .sort((one, other) => other.target.length - one.target.length)[0];

/** What is put in a tmpfs is gone when the container starts. */
const takesFiles = (mount: Place | undefined): boolean => !!mount && !mount.isReadOnly && mount.type !== "tmpfs";

function failReadOnly(path: string): never {
  const detail = `Docker cannot write ${path}, as that part of the container is read-only. Put the file in a volume that is not.`;
  failCall("Cannot upload to a read-only path", detail, ["upload"]);
}

/** Refuses, while planning, the uploads that Docker is sure to refuse. */
export async function checkUploads(docker: DockerClient, planned: Draft<typeof containerSchema>): Promise<void> {
  const { upload, volumes, mounts, tmpfs, read_only, image } = planned;
  if (upload === UNKNOWN || volumes === UNKNOWN || mounts === UNKNOWN || tmpfs === UNKNOWN) return;
  if (volumes.some(({ from_container }) => from_container)) return;
  for (const { file } of upload) {
    const mount = mountOf(file, mountsOf({ volumes, mounts, tmpfs }));
    if (takesFiles(mount) || (!mount?.isReadOnly && read_only !== true)) continue;
    const found = image === UNKNOWN ? undefined : await inspectImage(docker, image);
    const declared = Object.keys(found?.Config?.Volumes ?? {}).map((target) => ({
      type: "volume",
      target,
      isReadOnly: false,
    }));
    const innermost = mountOf(file, [...(mount ? [mount] : []), ...declared]);
    if ((found || mount) && !takesFiles(innermost)) failReadOnly(file);
  }
}

async function archiveOf(uploads: readonly Upload[], folder: string): Promise<Buffer> {
  const archive = (await import("tar-stream")).default.pack();
  for (const { path, content, ...header } of uploads)
    archive.entry({ name: folder === "/" ? path : posix.relative(folder, absolute(path)), ...header }, content);
  archive.finalize();
  return buffer(archive);
}

/** Docker refuses an archive that is sent to a read-only root, but takes one that is sent to a volume in it. */
async function byVolume(docker: DockerClient, id: string, uploads: readonly Upload[]): Promise<Map<string, Upload[]>> {
  const mounts = ((await inspectContainer(docker, id))?.Mounts ?? []).map(({ Type, Destination, RW }) => ({
    type: Type,
    target: Destination,
    isReadOnly: !RW,
  }));
  return groupBy(uploads, ({ path }) => {
    const mount = mountOf(path, mounts);
    return takesFiles(mount) ? mount!.target : failReadOnly(path);
  });
}

export async function sendUploads(
  docker: DockerClient,
  id: string,
  { name, read_only }: Container,
  uploads: readonly Upload[],
): Promise<void> {
  if (uploads.length === 0) return;
  for (const [path, files] of read_only ? await byVolume(docker, id, uploads) : [["/", uploads] as const]) {
    const archive = await archiveOf(files, path);
    await docker.call(`upload files to ${name}`, (api) => api.getContainer(id).putArchive(archive, { path }));
  }
}
