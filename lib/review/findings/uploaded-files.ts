import { createHash } from "node:crypto";
import { posix } from "node:path";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";
import { itemsAt, textAt } from "./detector";
import { isWithin } from "./mounts";

/** `source` is a volume's name or a path on the host. Without one, the mount is anonymous, a tmpfs, or not yet known. */
export type Attachment = Readonly<{ source?: string; subpath: string; target: string }>;

export type UploadedFile = Readonly<{
  block: Value;
  path: string;
  /** In hex. A `source` with no digest for its `source_hash` has none, nor has a content that is not yet known. */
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

const HEX_DIGEST = /^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})$/;
const BASE64_DIGEST = /^([\w+/]{43}=|[\w+/]{86}==)$/;

function digestOf(block: Value): string | undefined {
  const sha256 = (bytes: Buffer | string): string => createHash("sha256").update(bytes).digest("hex");
  const [content, encoded, hash = ""] = ["content", "content_base64", "source_hash"].map((name) => textAt(block, name));
  if (encoded) return sha256(Buffer.from(encoded, "base64"));
  if (!textAt(block, "source"))
    return valueAt(block, ["content"])?.kind === "unknown" ? undefined : sha256(content ?? "");
  if (HEX_DIGEST.test(hash)) return hash;
  return BASE64_DIGEST.test(hash) ? Buffer.from(hash, "base64").toString("hex") : undefined;
}

export function uploadedFiles(container: Value): UploadedFile[] {
  const blocks = itemsAt(container, "upload").filter((block) => textAt(block, "file"));
  const attachments = blocks.length > 0 ? attachmentsOf(container) : [];
  return blocks.map((block) => {
    const path = absolute(textAt(block, "file"));
    return { block, path, digest: digestOf(block), stored: storedAt(attachments, path) };
  });
}
