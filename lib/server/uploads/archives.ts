import { type ArchiveEntry, EncryptedArchiveError, readArchive } from "@/lib/config/load/archive";
import { Refusal, refuse } from "@/lib/server/errors";
import { pacer } from "@/lib/server/pacing";
import type { Collector } from "./collector";
import { MAX_BYTES_WITH_CLUTTER, TOO_MUCH_CLUTTER } from "./rules";

export async function unpack(file: string, name: string, collector: Collector): Promise<void> {
  const format = /\.zip$/i.test(name) ? "zip" : /\.tar$/i.test(name) ? "tar" : "tar.gz";
  const pace = pacer();
  let bytes = 0;
  async function collect(entry: ArchiveEntry): Promise<void> {
    // A tar's clutter has to be unpacked to get past it. A zip's is skipped.
    if (format !== "zip" && (bytes += entry.size) > MAX_BYTES_WITH_CLUTTER) refuse("too-large", TOO_MUCH_CLUTTER);
    if (entry.kind === "file") await collector.addFile(entry.name, entry.open, entry.mode);
    else if (entry.kind === "symlink") collector.addLink(entry.name, entry.target);
    else if (entry.kind === "hardlink") collector.addCopy(entry.name, entry.target);
    await pace();
  }
  try {
    await readArchive(file, format, collect);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if (error instanceof EncryptedArchiveError)
      refuse("invalid", "The archive has a password. Pack it again without one.");
    refuse(
      "invalid",
      `The archive ${name} is broken, or is not what its name says (${(error as Error).message}). Pack it again, or upload the folder.`,
    );
  }
}
