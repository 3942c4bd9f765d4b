// An `upload` block writes its file anew for each new container, over whatever a container has made of it.
import { posix } from "node:path";
import { append, groupBy, remember } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Files } from "@/lib/language/files";
import {
  type Context,
  creates,
  deletes,
  type Detection,
  type Detector,
  hostKey,
  listed,
  textAt,
} from "@/lib/review/findings/detector";
import {
  type Attachment,
  attachmentsOf,
  storedAt,
  type UploadedFile,
  uploadsOf,
} from "@/lib/review/findings/uploaded-files";

type Stored = NonNullable<UploadedFile["stored"]>;
type Reader = Readonly<{ id: string; path: string }>;

const isContainer = ({ address }: ResourceChange): boolean => address.type === "docker_container";
const keyOf = ({ source, path }: Stored): string => JSON.stringify([source, path]);

/** What a plan knows of one host's volumes and folders. Only its own containers are ever read. */
class Storage {
  /** For each stored file, the digest of each version that a block has written or will write. */
  readonly #versions = new Map<string, (string | undefined)[]>();
  readonly #users = new Map<string, Readonly<{ id: string; attachments: Attachment[]; mount: Attachment }>[]>();
  /** The volumes that the plan deletes. */
  readonly erased = new Set<string | undefined>();

  constructor(changes: readonly ResourceChange[], files?: Files) {
    for (const change of changes)
      if (change.address.type === "docker_volume" && deletes(change)) this.erased.add(textAt(change.before, "name"));
    for (const change of changes.filter(isContainer)) {
      const [{ before }, { old, next }] = [change, uploadsOf(change, files)];
      for (const { stored, digest } of [...old, ...next.filter((one) => one.digest)])
        if (stored) append(this.#versions, keyOf(stored), digest);
      const [id, attachments] = [textAt(before, "id"), attachmentsOf(before)];
      for (const mount of attachments)
        if (id && mount.source) append(this.#users, mount.source, { id, attachments, mount });
    }
  }

  versionsOf(stored: Stored): readonly (string | undefined)[] {
    return this.#versions.get(keyOf(stored)) ?? [];
  }

  /** A container that sees the file, and where. */
  readerOf(stored: Stored): Reader | undefined {
    for (const { id, attachments, mount } of this.#users.get(stored.source) ?? []) {
      const path = posix.resolve(mount.target, posix.relative(mount.subpath, stored.path));
      const seen = storedAt(attachments, path);
      if (seen && keyOf(seen) === keyOf(stored)) return { id, path };
    }
  }
}

// An apply asks about each of its steps, with the same plan.
const storages = new WeakMap<readonly ResourceChange[], ReadonlyMap<string, Storage>>();

function storageOf(context: Context, change: ResourceChange): Storage {
  const all = context.wholePlan ?? context.changes;
  const byHost = (): Map<string, Storage> =>
    new Map(
      Array.from(
        groupBy(all, (one) => hostKey(context, one)),
        ([host, some]) => [host, new Storage(some, context.files)],
      ),
    );
  return remember(storages, all, byHost).get(hostKey(context, change))!;
}

async function ofContainer(context: Context, change: ResourceChange): Promise<Detection[]> {
  const { ask, mention, sent } = context;
  const uploads = uploadsOf(change, context.files);
  const next = creates(change) ? uploads.next : [];
  const nextDigests = new Map(next.map(({ path, digest }) => [path, digest ?? []]));
  const id = textAt(change.before, "id");

  /** Where one of the versions is not known, no change can be told from it. */
  async function isChanged({ id, path }: Reader, versions: readonly (string | undefined)[]): Promise<boolean> {
    const found = versions.includes(undefined) ? undefined : await ask(change, (host) => host.digestsAt(id, path));
    return !!found && !found.some((digest) => versions.includes(digest) || sent?.has(digest));
  }

  async function holdsData(volume: string): Promise<boolean> {
    if (volume.startsWith("/")) return false;
    const volumes = await ask(change, (host) => host.objects("docker_volume"));
    if (!volumes?.some(({ name, stranger }) => name === volume && !stranger)) return false;
    return (await ask(change, (host) => host.volumeSizes()))?.get(volume) !== 0;
  }

  async function fateOfOld({ path, digest, stored }: UploadedFile): Promise<"changed" | false> {
    return (
      !stored && (await isChanged({ id: id!, path }, [digest, ...[nextDigests.get(path) ?? []].flat()])) && "changed"
    );
  }

  async function fateOfStored({ stored }: UploadedFile): Promise<"changed" | "unseen" | false> {
    const storage = stored && storageOf(context, change);
    if (!storage || storage.erased.has(stored.source)) return false;
    const reader = storage.readerOf(stored);
    if (!reader) return (await holdsData(stored.source)) && "unseen";
    return (await isChanged(reader, storage.versionsOf(stored))) && "changed";
  }

  const old = id && deletes(change) ? uploads.old : [];
  const fates = await Promise.all([...old.map(fateOfOld), ...next.map(fateOfStored)]);
  const files = groupBy([...old, ...next].entries(), ([at]) => fates[at]);
  const numbers = new Map(
    [...old, ...next]
      .map(({ path }) => path)
      .sort()
      .map((path, at) => [path, at]),
  );
  const detection = (fate: "changed" | "unseen", say: (names: string) => string, fix: string): Detection[] => {
    const found = files.get(fate)?.map(([, file]) => file);
    if (!found) return [];
    const message = say(listed([...new Set(found.map(({ block }) => mention(block, "file")))].sort()));
    const uploads = [...new Set(found.map(({ path }) => numbers.get(path)!))];
    return [{ about: [change], at: "upload", message, fix, isUploaded: true, uploads }];
  };
  return [
    ...detection(
      "changed",
      (names) => `What has been written to ${names} since the upload will be lost.`,
      "Copy it out first with docker cp. Then put it in the configuration, or keep it in a volume with no upload block for it.",
    ),
    ...detection(
      "unseen",
      (names) =>
        `The upload of ${names} goes into a volume that has data, and may overwrite some. No container of this configuration has that volume to compare with.`,
      "Look at what the volume holds first, or leave out the upload blocks of the files that it should keep.",
    ),
  ];
}

export const changedUploads: Detector = {
  code: "data-loss",
  severity: "danger",
  async inspect(context) {
    const containers = context.changes.filter((change) => isContainer(change) && (creates(change) || deletes(change)));
    return (await Promise.all(containers.map((change) => ofContainer(context, change)))).flat();
  },
};
