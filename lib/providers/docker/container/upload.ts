import { buffer } from "node:stream/consumers";
import type { Files } from "@/lib/language/files";
import { failCall } from "@/lib/providers/sdk/validation";
import type { Container } from "./schema";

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

/** A container's `upload` blocks as one tar archive, to unpack at its root. */
export async function uploadArchive({ upload }: Container, files: Files): Promise<Buffer> {
  const archive = (await import("tar-stream")).default.pack();
  for (const block of upload) {
    const mode = block.permissions ? parseInt(block.permissions, 8) : block.executable ? 0o744 : 0o644;
    archive.entry({ name: block.file, mode }, contentOf(block, files));
  }
  archive.finalize();
  return buffer(archive);
}
