import { createWriteStream, mkdirSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { type ArchiveEntry, readArchive } from "@/lib/config/load/archive";
import { fail } from "@/lib/hcl/diagnostic";

const MOST_BYTES = 4 * 2 ** 30;

/** Unpacks the plain files of a zip or a gzipped tar. Links are left out, as they could lead anywhere. */
export async function unpack(path: string, format: "zip" | "tar.gz", into: string): Promise<void> {
  let total = 0;
  async function take(entry: ArchiveEntry): Promise<void> {
    if (entry.kind !== "file") return;
    const { name, size, mode } = entry;
    const target = resolve(into, name);
    if (!target.startsWith(resolve(into) + sep)) throw new Error(`${name} is outside it`);
    if ((total += size) > MOST_BYTES) throw new Error("it holds over 4 GB");
    mkdirSync(dirname(target), { recursive: true });
    await pipeline(entry.open(), createWriteStream(target, { mode: mode & 0o111 ? 0o755 : 0o644 }));
  }
  mkdirSync(into, { recursive: true });
  await readArchive(path, format, take).catch(({ message }: Error) =>
    fail(undefined, "Invalid archive", `The package cannot be unpacked: ${message}.`),
  );
}
