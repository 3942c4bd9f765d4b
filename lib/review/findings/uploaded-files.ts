import { createHash } from "node:crypto";
import { posix } from "node:path";
import { remember } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Files } from "@/lib/language/files";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";
import { itemsAt, textAt } from "./detector";
import { isWithin } from "./mounts";

/** `source` is a volume's name or a path on the host. Without one, the mount is anonymous, a tmpfs, or not yet known. */
export type Attachment = Readonly<{ source?: string; subpath: string; target: string }>;

export type UploadedFile = Readonly<{
  block: Value;
  path: string;
  /** In hex. There is none for a content that is not yet known, nor for an old `source` that nothing vouches for. */
  digest?: string;
  /** Where it is in a volume or a host's folder, which outlives the container. */
  stored?: Readonly<{ source: string; path: string }>;
}>;

const absolute = (path = ""): string => posix.resolve("/", path);

/** A container's mounts, the innermost first. */
export const attachmentsOf = (container: Value): Attachment[] =>
  [...itemsAt(container, "volumes"), ...itemsAt(container, "mounts")]
    .map((block) => ({
      source: textAt(block, "host_path") || textAt(block, "volume_name") || textAt(block, "source"),
      subpath: absolute(textAt(block, "volume_options", 0, "subpath")),
      target: absolute(textAt(block, "container_path") ?? textAt(block, "target")),
    }))
    .filter(({ target }) => target !== "/")
    .sort((one, other) => other.target.length - one.target.length);

export function storedAt(attachments: readonly Attachment[], path: string): UploadedFile["stored"] {
  const mount = attachments.find(({ target }) => isWithin(path, target));
  if (!mount?.source) return undefined;
  return { source: mount.source, path: posix.resolve(mount.subpath, posix.relative(mount.target, path)) };
}

const digest = (bytes: Buffer | string, algorithm = "sha256"): string =>
  createHash(algorithm).update(bytes).digest("hex");

// Many containers may upload one file.
const sources = new WeakMap<Files, Map<string, string[]>>();

/** The digests of a block's `source` as it is now, of each kind that Terraform has a function for. */
function sourceDigests(block: Value, files: Files | undefined): string[] {
  const source = textAt(block, "source");
  if (!files || !source) return [];
  return remember(
    remember(sources, files, () => new Map<string, string[]>()),
    source,
    () => {
      try {
        const bytes = files.read(source);
        return ["sha256", "md5", "sha1", "sha512"].map((algorithm) => digest(bytes, algorithm));
      } catch {
        // The source of an old block may be gone.
        return [];
      }
    },
  );
}

function sourceHash(block: Value): string {
  const hash = textAt(block, "source_hash") ?? "";
  return hash.endsWith("=") ? Buffer.from(hash, "base64").toString("hex") : hash;
}

function contentDigest(block: Value): string | undefined {
  const encoded = textAt(block, "content_base64");
  if (encoded) return digest(Buffer.from(encoded, "base64"));
  const isUnknown = ["content", "content_base64", "source"].some((name) => valueAt(block, [name])?.kind === "unknown");
  return isUnknown ? undefined : digest(textAt(block, "content") ?? "");
}

function uploadedFiles(container: Value, ofSource: (block: Value, path: string) => string | undefined): UploadedFile[] {
  const blocks = itemsAt(container, "upload").filter((block) => textAt(block, "file"));
  const attachments = blocks.length > 0 ? attachmentsOf(container) : [];
  return blocks.map((block) => {
    const path = absolute(textAt(block, "file"));
    const digest = textAt(block, "source") ? ofSource(block, path) : contentDigest(block);
    return { block, path, digest, stored: storedAt(attachments, path) };
  });
}

/** What a container was given, and what the configuration would give it now. */
export function uploadsOf({ before, after }: ResourceChange, files?: Files): Record<"old" | "next", UploadedFile[]> {
  const next = uploadedFiles(after, (block) => sourceDigests(block, files)[0]);
  const successors = new Map(next.map(({ path, block }) => [path, block]));
  /** A `source_hash` may be any text. It is the old file's digest if it, or one like it in its place, is that of the file now. */
  function vouchedHash(block: Value, path: string): string | undefined {
    const hash = sourceHash(block);
    const vouches = (one: Value): boolean =>
      sourceHash(one).length === hash.length && sourceDigests(one, files).includes(sourceHash(one));
    return /^[0-9a-f]+$/.test(hash) && [block, successors.get(path) ?? block].some(vouches) ? hash : undefined;
  }
  return { old: uploadedFiles(before, vouchedHash), next };
}
