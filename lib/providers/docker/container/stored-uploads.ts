// An upload into a volume or a host's folder outlives its container, and other containers see it at once.
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import type { ContainerInspectInfo } from "dockerode";
import pLimit, { type LimitFunction } from "p-limit";
import { remember } from "@/lib/collections/maps";
import { type ApplyContext, type CallContext, ProviderError, Unanswered } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { ownVolumes } from "./remove";
import type { Container } from "./schema";
import { inspectContainer } from "./start";
import { stopContainer } from "./stop";
import { absolute, hasFile, mountOf, readPath, readUpload, type Upload, sendUploads } from "./upload";

const MOST_KEPT_BYTES = 8 * 1024 * 1024;

type Writes = Readonly<{
  /** By place, what a file was before the first upload over it. A missing, large or unreadable one is undefined. */
  overwritten: Map<string, Promise<Upload | undefined>>;
  /** The containers that this connection made, and so knows all the uploads of. True if those failed part-way. */
  made: Map<string, boolean>;
  /** Docker removes a file before it writes it, so two uploads of one file at once can fail. */
  inTurn: LimitFunction;
}>;

const writes = new WeakMap<DockerClient, Writes>();
const writesOf = (docker: DockerClient): Writes =>
  remember(writes, docker, () => ({ overwritten: new Map(), made: new Map(), inTurn: pLimit(1) }));

function unlessRefused(thrown: unknown): undefined {
  if (!(thrown instanceof ProviderError) || thrown instanceof Unanswered) throw thrown;
}

/** Names a file alike for all containers that mount it. Undefined if it goes with this one, or cannot be written. */
type PlaceOf = (path: string) => string | undefined;

/** `going` are the names of the volumes that do not stay. */
function placesIn({ Mounts, HostConfig }: ContainerInspectInfo, going: readonly string[]): PlaceOf {
  const mounts = (Mounts ?? []).map((mount) => ({ ...mount, target: mount.Destination }));
  return (path) => {
    const mount = mountOf(path, mounts);
    if (!mount?.RW || mount.Type === "tmpfs" || going.includes(mount.Name!)) return undefined;
    const options = HostConfig.Mounts?.find(({ Target }) => Target === mount.target)?.VolumeOptions;
    const { Subpath = "" } = (options ?? {}) as { Subpath?: string };
    return posix.join(mount.Source, Subpath, posix.relative(mount.target, absolute(path)));
  };
}

/** Those of a new container's uploads that outlive it, each with its place. */
export async function storedAmong(
  docker: DockerClient,
  id: string,
  uploads: readonly Upload[],
): Promise<Map<Upload, string>> {
  const info = uploads.length > 0 && (await inspectContainer(docker, id));
  if (!info) return new Map();
  writesOf(docker).made.set(id, false);
  const placeOf = placesIn(info, await ownVolumes(docker, id));
  return new Map(uploads.flatMap((upload) => (placeOf(upload.path) ? [[upload, placeOf(upload.path)!]] : [])));
}

const readOld = (docker: DockerClient, id: string, { path, content }: Upload): Promise<Upload | undefined> =>
  readPath(docker, id, path, async ({ type, size = 0, mode = 0, uid, gid }, found) =>
    type === "file" && size <= Math.max(MOST_KEPT_BYTES, content.length)
      ? { path, mode: mode & 0o7777, uid, gid, content: await buffer(found) }
      : undefined,
  ).catch(unlessRefused);

/** In a watched apply, first reads what the uploads will overwrite. */
export async function sendStored(
  docker: DockerClient,
  container: Container,
  stored: ReadonlyMap<Upload, string>,
  { isWatched }: Pick<ApplyContext, "isWatched">,
): Promise<void> {
  if (stored.size === 0) return;
  const [id, { overwritten, made, inTurn }] = [container.id!, writesOf(docker)];
  if (isWatched)
    for (const [upload, place] of stored) await remember(overwritten, place, () => readOld(docker, id, upload));
  made.set(id, true);
  await inTurn(() => sendUploads(docker, id, container, [...stored.keys()]));
  made.set(id, false);
}

/**
 * Before an undo removes a container, puts back the files that it uploaded over, and names those that stay. A file that
 * is no longer as it was uploaded holds someone's data, and is never overwritten.
 */
export async function takeBackUploads(
  docker: DockerClient,
  made: Container,
  old: Container | undefined,
  context: CallContext,
): Promise<string | undefined> {
  if (made.upload.length === 0) return undefined;
  // With `rm`, the new container may be gone.
  const info = (await inspectContainer(docker, made.id!)) ?? (old && (await inspectContainer(docker, old.id!)));
  if (!info) return undefined;
  const [id, { overwritten, inTurn }] = [info.Id, writesOf(docker)];
  const wasCutOff = writesOf(docker).made.get(made.id!);
  const replaced = (info.Mounts ?? []).flatMap(({ Name }) =>
    Name && docker.endpoint.snapshots?.mayGiveWay(Name) ? Name : [],
  );
  const placeOf = placesIn(info, [...replaced, ...(await ownVolumes(docker, id))]);
  const priors = new Map(old?.upload.map((block) => [block.file, block]));

  async function isBack(block: Container["upload"][number], place: string): Promise<boolean> {
    const [kept, prior] = [overwritten.get(place), priors.get(block.file)];
    if (!kept && (wasCutOff !== undefined || isDeepStrictEqual(prior, block))) return true;
    const sent = readUpload(block, context.files);
    // After a crash, there is only the old record to go by.
    const found = kept ? await kept.catch(() => undefined) : prior && !prior.source && readUpload(prior, context.files);
    const was = found ? { ...found, path: sent.path } : undefined;
    if (was?.content.equals(sent.content) && was.mode === sent.mode && !was.uid && !was.gid) return true;
    // It may write the file as it stops.
    if (was && !made.rm) await stopContainer(docker, made, { releaseSlot() {} });
    return inTurn(async () => {
      // A container's chmod loses no data.
      const has = ({ path, content }: Upload): Promise<boolean | undefined> => hasFile(docker, id, { path, content });
      const isAsSent = (wasCutOff && !!was) || (await has(sent));
      // The upload may not have been reached, or another container's turn has put the file back.
      if (!isAsSent) return !kept || (was ? !!(await has(was)) : isAsSent === undefined);
      if (was) await sendUploads(docker, id, made, [was]);
      return !!was;
    });
  }

  const left: string[] = [];
  for (const block of made.upload) {
    const place = placeOf(block.file);
    if (place && !(await isBack(block, place).catch(unlessRefused))) left.push(block.file);
  }
  if (left.length === 0) return undefined;
  const more = left.length > 5 ? ` and ${left.length - 5} more` : "";
  return `The release's upload of ${left.slice(0, 5).join(", ")}${more} could not be taken back.`;
}
